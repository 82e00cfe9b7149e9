package Bench::Scripts;

# The CPU time of scripts: httpd's and that of the runners that it has reaped.

use v5.36;

use Bench::Report qw(figure median progress table);
use Carp qw(croak);
use List::Util qw(sum);
use POSIX qw(_SC_CLK_TCK sysconf);
use Sezzlee::Backend ();
use Sezzlee::Fixtures qw(endpoint);
use Sezzlee::Httpd ();
use Sezzlee::Util qw(out_dir read_file to_json);

my $CALLS = 100;

sub _ticks (@pids) {
    return sum map { (split ' ', read_file("/proc/$_/stat") =~ s/.*[)]//sr)[11 .. 14] } @pids;
}

# Microseconds for each of `$count` runs.
sub _cpu ($count, $job, @pids) {
    my $before = _ticks(@pids);
    $job->() for 1 .. $count;
    return (_ticks(@pids) - $before) * 1e6 / sysconf(_SC_CLK_TCK) / $count;
}

# Only the time of the children counts, not that of this process.
sub _bare_engine ($count) {
    my $before = sum((times)[2, 3]);
    system('sh', '-c', "for i in \$(seq $count); do \"\$0\" || exit; done", out_dir() . '/bench/bare_engine') == 0
        or croak 'the bare engine failed';
    return (sum((times)[2, 3]) - $before) * 1e6 / $count;
}

sub _issues ($bytes) {
    my @issues = map { { id => $_, title => "The export fails on row $_", state => $_ % 4 ? 'open' : 'closed',
        labels => [{ name => 'bug' }], user => { login => 'dana' }, body => 'It fails. ' x 12 } } 1 .. $bytes / 240;
    return [200, { 'Content-Type' => 'application/json' }, to_json(\@issues)];
}

sub _round ($httpd) {
    my $client = $httpd->client;
    my $script = sub ($count, $code) {
        my $job = sub { exists $client->call(run_script => { code => $code })->{answer}{value} or croak "failed: $code" };
        return _cpu($count, $job, $httpd->children);
    };
    my $filter = 'return (await call("%s")).body.filter(issue => issue.state == "closed").length';
    my %cpu = (
        bare => _bare_engine(100),
        empty => $script->(100, ''),
        calls => $script->(50, qq{for (let i = 0; i < $CALLS; i++) await call("small")}),
        invoke => _cpu(5000, sub { $client->invoke('small')->{body} or croak 'a call failed' }, $httpd->children),
        one => $script->(30, sprintf $filter, 'one'),
        ten => $script->(5, sprintf $filter, 'ten'),
    );
    $cpu{$_} -= $cpu{empty} for qw(calls one ten);
    $cpu{calls} /= $CALLS;
    return \%cpu;
}

sub _row ($rounds, $label, $ours, $yardstick, $theirs) {
    my $cpu = sub ($key) { figure(median(map { $_->{$key} } @{$rounds})) };
    return [$label, $yardstick, $cpu->($ours) . ' / ' . $cpu->($theirs),
        figure(median(map { $_->{$ours} / $_->{$theirs} } @{$rounds})) . 'x'];
}

sub report ($count) {
    progress('scripts');
    my $backend = Sezzlee::Backend->start('/small' => _issues(1024), '/one' => _issues(1e6), '/ten' => _issues(1e7));
    my $httpd = Sezzlee::Httpd->start(scripts => 1, access_log => 0, modules => [qw(proxy proxy_http)],
        config => 'ProxyPass /api/ ' . $backend->url . "/\n"
            . endpoint('/mcp', 'SezzleeScript on', map { qq{SezzleeTool $_ GET /api/$_ "Issues"} } qw(small one ten)));
    my @rounds = map { _round($httpd) } 1 .. $count;
    table('Scripts', ['Script', 'Against', 'CPU µs', 'CPU ratio'],
        _row(\@rounds, 'Empty', empty => "the bare engine's start", 'bare'),
        _row(\@rounds, 'Each call of 1 KiB', calls => '`invoke_tool`', 'invoke'),
        _row(\@rounds, 'Filtering 10 MB', ten => '1 MB', 'one'));
    return;
}

1;
