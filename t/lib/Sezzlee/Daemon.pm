package Sezzlee::Daemon;

use v5.36;

use Carp qw(croak);
use Exporter qw(import);
use IO::Socket::INET ();
use POSIX qw(WNOHANG);
use Scalar::Util qw(refaddr weaken);
use Sezzlee::Util qw(read_file scratch_dir wait_until);

our @EXPORT_OK = qw(free_port release_port);

my (%reserved, %running);

## no critic (RequireLocalizedPunctuationVars)
# Leaving by exit runs END, which stops the daemons.
$SIG{$_} ||= sub { exit 1 } for qw(HUP INT TERM);
$SIG{PIPE} ||= sub { };
## use critic

# The UDP port of the same number is held as a lock against parallel tests.
sub free_port () {
    my $base = $ENV{SEZZLEE_PORT_BASE} // 18_500;
    for my $port ($base .. $base + 999) {
        my @address = (LocalAddr => '127.0.0.1', LocalPort => $port);
        my $lock = IO::Socket::INET->new(@address, Proto => 'udp') or next;
        IO::Socket::INET->new(@address, Listen => 1, ReuseAddr => 1) or next;
        $reserved{$port} = $lock;
        return $port;
    }
    croak "no free port among the 1000 from $base";
}

sub release_port (@ports) {
    delete @reserved{@ports};
    return;
}

sub start ($class, %options) {
    my $self = bless { dir => scratch_dir(), %options, owner => $$ }, $class;
    $self->{output} //= "$self->{dir}/output";
    return $self->launch;
}

sub launch ($self) {
    $self->{pid} = fork // croak "cannot fork: $!";
    POSIX::_exit($self->_child) if !$self->{pid};
    weaken($running{ refaddr $self } = $self);

    my $ready = $self->{ready} // sub {
        !$self->{port} || IO::Socket::INET->new("127.0.0.1:$self->{port}");
    };
    return $self if wait_until(sub { !$self->alive || $ready->() }, 120)
        && $self->alive;
    $self->stop;
    my $name = $self->{name} // ($self->{command} // [ref $self])->[0];
    croak "$name did not start:\n" . $self->output;
}

sub _child ($self) {
    setpgrp;
    %reserved = ();
    local @SIG{qw(HUP INT TERM)} = ('DEFAULT') x 3;
    local %ENV = (%ENV, %{ $self->{env} // {} });
    open STDIN, '<', '/dev/null' or return 127;
    open STDOUT, '>>', $self->{output} or return 127;
    open STDERR, '>&', \*STDOUT or return 127;
    return 0 if eval {
        if ($self->{code}) { $self->{code}->() }
        else { exec { $self->{command}[0] } @{ $self->{command} } or die "$!\n" }
        1;
    };
    print {*STDERR} $@;
    return 127;
}

sub pid ($self) { return $self->{pid} }

sub port ($self) { return $self->{port} }

sub output ($self) {
    return -e $self->{output} ? read_file($self->{output}) : '';
}

sub alive ($self) {
    return 0 if !$self->{pid};
    local $? = 0;
    return 1 if !waitpid $self->{pid}, WNOHANG;
    $self->{status} = $?;
    kill KILL => -$self->{pid};    # whatever is left of its process group
    delete $self->{pid};
    return 0;
}

sub status ($self) { return $self->{status} }

sub stop ($self, $signal = 'TERM') {
    return if $self->{owner} != $$;
    for my $next ($signal, 'KILL') {
        last if !$self->alive;
        kill $next => $self->{pid};
        wait_until(sub { !$self->alive });
    }
    delete $running{ refaddr $self };
    return;
}

sub DESTROY ($self) {
    local ($?, $@, $!) = (0, '', 0);
    $self->stop;
    return;
}

END {
    $_->stop for grep { defined } values %running;
}

1;

__END__

=head1 NAME

Sezzlee::Daemon - a process that runs for the length of a test

=head1 SYNOPSIS

    use Sezzlee::Daemon qw(free_port);

    my $port = free_port();
    my $node = Sezzlee::Daemon->start(
        command => ['node', 'server.js', $port],
        port    => $port,
        env     => { NODE_ENV => 'production' },
    );

=head1 DESCRIPTION

The process stays in the foreground, in a process group of its own. It is
stopped when the object goes away or the script ends, for whatever reason.
L<Sezzlee::Services> has ready-made redis, slapd and PHP-FPM.

=over

=item free_port, release_port(@ports)

A loopback port from C<SEZZLEE_PORT_BASE> (18500) upward, which no other test
gets until it is released or the script ends.

=item start(command => \@argv | code => \&main, port => $n, ready => \&test, env => \%env)

Returns once C<ready> is true; by default, once C<port> accepts a connection.

=item stop($signal = 'TERM'), launch

C<launch> starts a stopped daemon again, on the same port.

=item pid, port, alive, status, output

C<output> is what it has printed; C<status> its wait status once it has ended.

=back

=cut
