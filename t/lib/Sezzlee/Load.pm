package Sezzlee::Load;

use v5.36;

use Carp qw(croak);
use Exporter qw(import);
use POSIX ();
use Sezzlee::Util qw(from_json to_json);

our @EXPORT_OK = qw(in_background in_parallel outcome tally);

sub _spawn ($job, $number) {
    my $pid = open my $output, '-|';
    croak "cannot fork: $!" if !defined $pid;
    return $output if $pid;

    my $returned = eval { [$job->($number)] } // [$@];
    print to_json($returned);
    close STDOUT;
    return POSIX::_exit(0);
}

sub in_background ($count, $job) {
    my @outputs = map { _spawn($job, $_) } 1 .. $count;
    return sub () { map { @{ from_json(scalar readline $_) } } @outputs };
}

sub in_parallel ($count, $job) { return in_background($count, $job)->() }

sub outcome ($answer) { return $answer->{error} // 'ok' }

sub tally (@values) {
    my %count;
    $count{$_}++ for @values;
    return \%count;
}

1;

__END__

=head1 NAME

Sezzlee::Load - calls from several processes at once

=head1 FUNCTIONS

=over

=item in_parallel($count, \&job)

Runs C<job> in C<$count> processes, each with its number, and returns all that
they return. A job that dies returns its message.

=item in_background($count, \&job)

The same, but returns at once, with a function that waits for the results.

=item outcome($answer), tally(@values)

An answer's C<error>, else C<ok>; and how often each value occurs.

=back

=cut
