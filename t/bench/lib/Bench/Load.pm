package Bench::Load;

# Puts one case under load and reads the server's CPU time around it.
#
# A case is { server, path, bodies, expect }, with no bodies for a GET, and
# optionally `type`, `connections`, `http2` and `refresh`, which makes new bodies.

use v5.36;

use Bench::Servers qw(client);
use Carp qw(croak);
use Exporter qw(import);
use List::Util qw(pairmap sum);
use Sezzlee::Util qw(read_file run_or_die scratch_dir write_file);
use Sezzlee::Wire qw(format_message header_list);
use Time::HiRes qw(clock_gettime);

our @EXPORT_OK = qw(cpu_seconds measure processes);

my $SCRATCH = scratch_dir();
my $SCRIPT = __FILE__ =~ s{lib/Bench/Load[.]pm\z}{load.lua}r;

sub processes ($server) {
    return $server->pid, $server->can('children') ? $server->children : ();
}

# The clock that clock_getcpuclockid(3) names on Linux: all threads, user and
# system, in nanoseconds.
sub cpu_seconds (@pids) {
    return sum map { clock_gettime(-8 * $_ - 6) } @pids;
}

sub _headers ($case) {
    return header_list(client($case->{server})->{headers}), $case->{bodies}
        ? ('Content-Type' => $case->{type} // 'application/json',
            Accept => 'application/json, text/event-stream',
            'MCP-Protocol-Version' => '2025-11-25')
        : ();
}

sub _wrk ($case, $url, $seconds) {
    my @head = (Host => '127.0.0.1:' . $case->{server}->port, _headers($case));
    my @requests = $case->{bodies}
        ? map { format_message("POST $case->{path} HTTP/1.1",
            [@head, 'Content-Length' => length], $_) } @{ $case->{bodies} }
        : format_message("GET $case->{path} HTTP/1.1", \@head, undef);
    my $output = run_or_die(qw(wrk -t1 --timeout 30s), "-d${seconds}s", '-s', $SCRIPT,
        '-c', $case->{connections} // 8, $url, '--',
        write_file("$SCRATCH/requests", join "\0", @requests),
        $case->{expect}, $case->{sent} // 0);
    my ($calls, $p99) = $output =~ /^calls=([1-9]\d*) p99=(\d+) wrong=0 /m
        or croak "wrong answers from $url:\n$output";
    return $calls, $p99;
}

# h2load sends one body, and sees only the status of an answer.
sub _h2load ($case, $url, $seconds) {
    my $bodies = $case->{bodies};
    my $log = write_file("$SCRATCH/log", '');
    my $output = run_or_die('h2load', '-c8', "-D$seconds", "--log-file=$log",
        (pairmap { ('-H', "$a: $b") } _headers($case)),
        $bodies ? ('-d', write_file("$SCRATCH/body", $bodies->[($case->{sent} // 0) % @{$bodies}])) : (),
        $url);
    croak "wrong answers from $url:\n$output"
        if $output !~ /0 failed, 0 errored.*2xx, 0 3xx, 0 4xx, 0 5xx/s;
    my @times = sort { $a <=> $b } read_file($log) =~ /(\d+)$/mg;
    return scalar @times, $times[$#times * 0.99];
}

# Server CPU per call and p99 latency, in microseconds.
sub measure ($case, $seconds) {
    $case->{bodies} = $case->{refresh}->() if $case->{refresh};
    my $url = 'http://127.0.0.1:' . $case->{server}->port . $case->{path};
    my $before = cpu_seconds(processes($case->{server}));
    my ($calls, $p99) = ($case->{http2} ? \&_h2load : \&_wrk)->($case, $url, $seconds);
    $case->{sent} += $calls;
    return { cpu => (cpu_seconds(processes($case->{server})) - $before) * 1e6 / $calls, p99 => $p99 };
}

1;
