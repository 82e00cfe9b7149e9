package Sezzlee::Util;

use v5.36;

use Carp qw(croak);
use Cpanel::JSON::XS ();
use Cwd qw(abs_path);
use Exporter qw(import);
use File::Basename qw(dirname);
use File::Path qw(make_path);
use File::Spec ();
use File::Temp ();
use POSIX ();
use Time::HiRes qw(sleep time);
use version ();

our @EXPORT_OK = qw(
    apxs find_program from_json httpd_is_at_least out_dir pick read_file run
    run_or_die scratch_dir source_dir to_json wait_until write_file
);

my $SOURCE_DIR = abs_path(dirname(__FILE__) . '/../../..');
my $JSON = Cpanel::JSON::XS->new->utf8->canonical->allow_nonref;

sub source_dir () { return $SOURCE_DIR }

sub out_dir () {
    return File::Spec->rel2abs($ENV{SEZZLEE_OUT} // 'out', $SOURCE_DIR);
}

sub to_json ($value) { return $JSON->encode($value) }

sub from_json ($bytes) { return $JSON->decode($bytes) }

sub pick (@choices) { return $choices[rand @choices] }

sub read_file ($path) {
    open my $file, '<:raw', $path or croak "cannot read $path: $!";
    my $bytes = do { local $/ = undef; <$file> };
    close $file;
    return $bytes;
}

sub write_file ($path, $bytes) {
    my $umask = umask 022;    # httpd's children may run as another user
    make_path(dirname($path));
    open my $file, '>:raw', $path or croak "cannot write $path: $!";
    print {$file} $bytes;
    close $file or croak "cannot write $path: $!";
    umask $umask;
    chmod 0755, $path if $bytes =~ /\A#!/;
    return $path;
}

# File::Temp draws names from rand. Without the pid, a directory of another run
# could collide, and the retry would change a seeded test's cases.
sub scratch_dir () {
    my $dir = File::Temp->newdir("sezzlee-$$-XXXXXX",
        TMPDIR => 1, CLEANUP => !$ENV{SEZZLEE_KEEP});
    chmod 0755, "$dir";
    return $dir;
}

sub find_program (@names) {
    for my $name (@names) {
        return $name if $name =~ m{/};
        for my $dir (File::Spec->path, '/usr/sbin', '/sbin') {
            my ($path) = grep { -f && -x } glob "'$dir'/$name";
            return $path if $path;
        }
    }
    croak "cannot find $names[0]; `make test` installs it";
}

sub run (@command) {
    my $pid = open(my $pipe, '-|') // croak "cannot fork: $!";
    if (!$pid) {
        open STDIN, '<', '/dev/null' or POSIX::_exit(127);
        open STDERR, '>&', \*STDOUT or POSIX::_exit(127);
        exec { $command[0] } @command or POSIX::_exit(127);
    }
    my $output = do { local $/ = undef; <$pipe> };
    close $pipe;
    return ($?, $output // '');
}

sub run_or_die (@command) {
    my ($status, $output) = run(@command);
    croak "@command failed ($status):\n$output" if $status;
    return $output;
}

sub apxs ($variable) {
    state %values;
    return $values{$variable} //=
        run_or_die($ENV{APXS} // 'apxs', '-q', $variable) =~ s/\s+\z//r;
}

sub httpd_is_at_least ($version) {
    return version->parse(apxs('HTTPD_VERSION')) >= version->parse($version);
}

sub wait_until ($condition, $seconds = 60) {
    my $deadline = time + $seconds;
    my $result = $condition->();
    while (!$result && time < $deadline) {
        sleep 0.01;
        $result = $condition->();
    }
    return $result;
}

1;

__END__

=head1 NAME

Sezzlee::Util - files, processes and JSON for the tests

=head1 FUNCTIONS

=over

=item source_dir, out_dir

The checkout, and the build directory (C<SEZZLEE_OUT>, else F<out>).

=item to_json($value), from_json($bytes)

UTF-8 JSON with sorted members. Write true and false as C<\1> and C<\0>.

=item pick(@choices)

One of them, by C<rand>.

=item read_file($path), write_file($path, $bytes)

C<write_file> makes the directories and returns the path. A file that starts
with C<#!> is executable.

=item scratch_dir

A world-readable directory that is removed with the returned object.

=item find_program(@globs)

The first match in C<PATH> or the sbin directories.

=item run(@command), run_or_die(@command)

C<run> returns the wait status and both output streams as one string.

=item apxs($variable)

What C<apxs -q> says; C<APXS> names another apxs.

=item httpd_is_at_least('2.4.72')

Whether the httpd under test is of that version or a later one.

=item wait_until($condition, $seconds = 60)

The condition's first true value, or its false one when the time is up.

=back

=cut
