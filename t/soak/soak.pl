#!/usr/bin/perl
# Usage: soak.pl CALLS RESTARTS
# The first half of the calls runs undisturbed and shows whether memory is
# flat; the second half meets restarts and killed processes. Then come RESTARTS
# graceful restarts. With 0 of them, memory is not judged: use that under a
# sanitizer.
use v5.36;

use List::Util qw(min sum0);
use Sezzlee::Daemon qw(free_port);
use Sezzlee::Fixtures qw(basic_auth htpasswd);
use Sezzlee::Httpd ();
use Sezzlee::Util qw(from_json read_file source_dir);
use Test::More;

my ($calls, $restarts) = @ARGV;
my $HERE = source_dir() . '/t/soak';
my $TIMEOUT_MS = 2000;
my @users = map {"u$_"} 0 .. 15;

my $port = free_port();
my $backend = Sezzlee::Daemon->start(command => ['node', "$HERE/backend.mjs", $port], port => $port);
my $httpd = Sezzlee::Httpd->start(
    modules    => [qw(proxy proxy_http http2 auth_basic authn_file socache_shmcb)],
    define     => { BACKEND => $port, TIMEOUT => "${TIMEOUT_MS}ms" },
    files      => { users => htpasswd(@users) },
    access_log => 0,
    expect     => [qr/SZ0142/, qr/exit signal Killed/, qr/\[proxy(?:_http)?:error\]/],
    config     => <<~'CONF' . join '', map { <<~"CONF" } @users);
    Protocols h2c http/1.1
    LogLevel authz_core:crit
    # By default each of httpd's allocators keeps up to 2 MB of freed memory.
    # They fill over some 200,000 calls, which would pass for a leak.
    MaxMemFree 32
    <IfModule !mpm_prefork_module>
        # One child may get all 64 connections, and closes kept ones when all
        # its threads are busy.
        ThreadLimit 128
        ThreadsPerChild 128
        # Room for two more children. httpd replaces a killed child of an
        # earlier generation too, and tells only this many to stop.
        MaxRequestWorkers 512
        MaxSpareThreads 512
    </IfModule>
    H2MinWorkers 64
    H2MaxWorkers 64
    ProxyPass /api/ http://127.0.0.1:${BACKEND}/ retry=0
    <Location />
        AuthType Basic
        AuthName soak
        AuthUserFile ${ROOT}/users
        Require valid-user
    </Location>
    <Location /mcp>
        SetHandler sezzlee
        SezzleeTimeout ${TIMEOUT}
        SezzleeMaxResponseBytes 8192
        SezzleeVisibilityCache 1
        SezzleeRateLimit 1000000 1
        SezzleeTool large GET /api/large?nonce={nonce} "A large answer"
        SezzleeTool slow GET /api/slow?nonce={nonce}&ms={ms} "A slow answer"
    </Location>
    CONF
    <Location /api/$_/>
        Require user $_
    </Location>
    <Location /mcp>
        SezzleeTool own_$_ POST /api/$_/notes?nonce={nonce} "A private note"
    </Location>
    CONF

# ThreadSanitizer defers the signal that stops a child which is still starting.
$httpd->expect(qr/AH0004[56]/) if !$restarts;

# Shared memory is left out: the store fills up to its fixed size.
sub usage (@pids) {
    return {
        kilobytes   => sum0(map { read_file("/proc/$_/status") =~ /^RssAnon:\s+(\d+)/m } @pids),
        descriptors => sum0(map { scalar(() = glob "/proc/$_/fd/*") } @pids),
    };
}

# Calls in flight come and go; only what stays raises the least of several samples.
sub least (@usages) {
    return { map { my $what = $_; ($what => min map { $_->{$what} } @usages) } keys %{ $usages[0] } };
}

sub is_flat ($before, $after, $slack, $name) {
    for my $what (sort keys %{$slack}) {
        cmp_ok $after->{$what}, '<=', $before->{$what} + $slack->{$what},
            "$name: $before->{$what} -> $after->{$what} $what";
    }
    return;
}

my (@usage_at, @measured, $counts, $undisturbed);
my @disturbances = (
    sub { $httpd->graceful },
    sub { $backend->stop('KILL'); $backend->launch },
    sub { $httpd->graceful },
    sub { kill KILL => ($httpd->children)[-1] },
);

sub at_percent ($percent) {
    @measured = $httpd->children if $percent == 16;
    $usage_at[$percent] = usage(@measured) if $percent <= 50;
    $undisturbed = $counts if $percent == 50;
    $disturbances[$percent / 5 % @disturbances]->() if $percent > 50 && $percent < 100 && $percent % 5 == 0;
    return;
}

open my $callers, '-|', 'node', "$HERE/callers.mjs", $httpd->port, $calls, scalar @users, $TIMEOUT_MS
    or BAIL_OUT("cannot run node: $!");
while (my $line = <$callers>) {
    $counts = from_json($line);
    at_percent($callers->input_line_number);
}
ok close $callers, 'no answer was wrong';
note join ', ', map {"$_ $counts->{$_}"} sort keys %{$counts};
cmp_ok $counts->{calls}, '>=', $calls, 'every call was made';
cmp_ok $counts->{checked}, '>', $calls * 0.8, 'most were answered through the disturbances';

if ($restarts) {
    is $undisturbed->{interrupted}, 0, 'none was interrupted before them';
    is_flat(least(@usage_at[16 .. 25]), least(@usage_at[41 .. 50]),
        { kilobytes => 4096, descriptors => 64 }, 'the children, over a quarter of the calls');

    my $client = $httpd->client(headers => { basic_auth('u0') });
    my ($settled, $answered);
    for my $round (-4 .. $restarts) {
        $httpd->graceful;
        $answered += $client->with->search('private')->{total} == 3;
        $settled = usage($httpd->pid) if $round == 0;
    }
    is $answered, $restarts + 5, 'a search works after each restart';
    is_flat($settled, usage($httpd->pid), { kilobytes => 2048, descriptors => 0 }, "the parent, over $restarts restarts");
}

done_testing;
