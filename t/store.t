# Large results in each kind of store, and whose they are.
use v5.36;

use List::Util qw(max sum);
use Sezzlee::Daemon qw(free_port);
use Sezzlee::Fixtures qw(basic_auth bearer certificate endpoint htpasswd key_pair openapi test_module tls_host tool_call);
use Sezzlee::Httpd;
use Sezzlee::Load qw(in_parallel outcome tally);
use Sezzlee::Services qw(redis);
use Sezzlee::Util qw(read_file run_or_die wait_until);
use Test::More;

my $MIB = 1 << 20;
my $KEY = key_pair();
my $TOOL = 'SezzleeTool get_file GET /files/{name} "Fetch a file"';
my $MCP = endpoint('/mcp', $TOOL);
# A handle, and the key that version 0.1.0 made of it for alice.
my @FORMAT_1 = qw(13072a640bc569f4860bd6ee328a46fe 6896316a180bcf6b6de5b5eeec6eecf6);

# No two parts of it are alike, so a misplaced chunk shows.
sub text_of ($bytes, $mark = '') {
    return substr join('', map { "$mark$_," } 100_000 .. 100_000 + $bytes / 7), 0, $bytes;
}

sub keep ($client, $name) {
    my $answer = $client->invoke(get_file => { name => $name });
    return $answer->{stored}{handle} // outcome($answer);
}

sub part ($client, $handle, %selection) {
    return $client->call(read_result => { handle => $handle, %selection })->{answer};
}

sub peek ($client, $handle) { return outcome(part($client, $handle, limit => 1)) }

sub read_all ($client, $handle) {
    my ($text, $offset) = ('', 0);
    while (defined $offset) {
        my $part = part($client, $handle, offset => $offset);
        return $part->{error} if $part->{error};
        $text .= $part->{value};
        $offset = $part->{nextOffset};
    }
    return $text;
}

subtest 'shmcb needs no configuration' => sub {
    my @sizes = (300_000, 5 * 65_536 - 1, 5 * 65_536, 5 * 65_536 + 1);
    my $most = text_of(16 * $MIB);
    my $httpd = Sezzlee::Httpd->start(mpm => 'prefork',
        modules => [qw(mime socache_shmcb)],
        files => { 'htdocs/files/most.txt' => $most, 'htdocs/files/over.txt' => "$most.",
            'htdocs/files/list.json' => [map { { id => $_ } } 1 .. 40_000],
            map { ("htdocs/files/$_.txt" => text_of($_)) } @sizes },
        config => "KeepAlive Off\nMaxConnectionsPerChild 2\nStartServers 20\n"
            . "MinSpareServers 20\nMaxSpareServers 40\n$MCP");
    my $client = $httpd->client;
    cmp_ok sum($httpd->kilobytes('RssShmem')), '<', 4096, 'an unused store takes no memory';

    my @handles = map { keep($client, "$_.txt") } @sizes;
    like $handles[0], qr/\A[0-9a-f]{32}\z/, 'a handle has 128 bits';
    ok read_all($client, $handles[$_]) eq text_of($sizes[$_]),
        "$sizes[$_] bytes come back through other children" for keys @sizes;
    is_deeply part($client, keep($client, 'list.json'), path => '/39999')->{value},
        { id => 40_000 }, 'JSON stays JSON';
    is part($client, keep($client, 'most.txt'), offset => 16 * $MIB - 99)->{value},
        substr($most, -99), '16 MiB are kept';
    is keep($client, 'over.txt'), 'response_too_large', 'one byte more is not';
    is peek($client, $_), 'result_unavailable', "no result for '$_'"
        for '', 'z' x 32, '0' x 32, "$handles[0]00", substr $handles[0], 2;

    $httpd->graceful;
    is peek($client, $handles[0]), 'ok', 'a result outlasts a graceful restart';
};

subtest 'a full store drops whole results' => sub {
    my %text = map { $_ => text_of(270_000 + $_ * 61_000, "$_:") } 1 .. 6;
    my $config = "SezzleeStore shmcb:results(2000000)\n$MCP";
    my $httpd = Sezzlee::Httpd->start(modules => [qw(mime socache_shmcb)],
        expect => [qr/SZ0305/], config => $config,
        files => { 'htdocs/files/huge.txt' => text_of(1_500_000),
            map { ("htdocs/files/$_.txt" => $text{$_}) } keys %text });
    my $seen = tally(in_parallel(6, sub ($n) {
        my $client = $httpd->client;
        my @handles = map { keep($client, "$n.txt") } 1 .. 5;
        return map { $_ eq $text{$n} ? 'right' : substr $_, 0, 30 }
            map { read_all($client, $_) } reverse @handles;
    }));
    is_deeply [sort keys %{$seen}], [qw(result_unavailable right)],
        'each read is right or unavailable';

    my $client = $httpd->client;
    my $handle = keep($client, '1.txt');
    is keep($client, 'huge.txt'), 'response_too_large', 'one that cannot fit is refused';
    is peek($client, $handle), 'ok', 'and pushes nothing out';

    $httpd->configure($config =~ s/2000000/4000000/r)->graceful;
    is peek($client = $httpd->client, keep($client, 'huge.txt')), 'ok',
        'a restart takes up a new size';
};

sub memcached () {
    my $port = free_port();
    return $port, Sezzlee::Daemon->start(port => $port,
        command => [qw(memcached -u nobody -l 127.0.0.1 -p), $port]);
}

subtest 'a caller pushes out only their own results' => sub {
    my $redis = redis(qw(--maxmemory 64mb --maxmemory-policy volatile-lru));
    my ($memcached_port, $memcached) = memcached();
    for my $store ('shmcb:x(40000000)', 'redis:127.0.0.1:' . $redis->port,
        "memcache:127.0.0.1:$memcached_port") {
        my $httpd = Sezzlee::Httpd->start(modules => [qw(mime socache_shmcb socache_memcache)],
            files => { 'htdocs/files/a.txt' => text_of(300_000), 'htdocs/files/b.txt' => 'b' x (4 * $MIB) },
            config => "SezzleeStore $store\n$MCP");
        my ($alice, $bob) = map { $httpd->client(headers => { basic_auth($_) }) } qw(alice bob);
        my $handle = keep($alice, 'a.txt');
        my @flood = map { keep($bob, 'b.txt') } 1 .. 20;
        is_deeply [peek($alice, $handle), map { peek($bob, $_) } @flood[0, -2, -1]],
            [qw(ok result_unavailable ok ok)], $store =~ s/:.*//r;
    }
};

subtest 'made-up credentials do not take the whole store' => sub {
    my $httpd = Sezzlee::Httpd->start(modules => [qw(mime socache_shmcb)], expect => [qr/SZ0305/],
        files => { 'htdocs/files/a.txt' => text_of(300_000) },
        config => "SezzleeStore shmcb:x(2000000)\n$MCP");
    my ($neighbour, $stranger) = ($httpd->client, $httpd->client(from => '127.0.0.2'));
    my $handle = keep($neighbour, 'a.txt');
    my @flood = map { keep($httpd->client(headers => { 'X-Api-Key' => $_ }), 'a.txt') } 1 .. 10;
    is $flood[-1], 'response_too_large', 'they are refused in the end';
    is peek($neighbour, $handle), 'ok', 'a result from the same address stays';
    is peek($stranger, keep($stranger, 'a.txt')), 'ok', 'another address finds room';
};

subtest 'the answer to a change is not lost with the store' => sub {
    my $text = text_of(100_000);
    my @tools = ($TOOL, 'SezzleeTool post_file POST /files/{name} "Change a file"');
    my $httpd = Sezzlee::Httpd->start(modules => ['mime'], expect => [qr/SZ0306/], files => { 'htdocs/files/a.txt' => $text },
        config => 'SezzleeStore redis:127.0.0.1:' . free_port() . "\n" . endpoint('/mcp', @tools)
            . endpoint('/set', @tools, 'SezzleeMaxResponseBytes 32768'));
    ok $httpd->client->invoke(post_file => { name => 'a.txt' })->{body} eq $text, 'it is returned, as with no store';
    is keep($httpd->client, 'a.txt'), 'response_too_large', 'a read can be narrowed instead';
    is outcome($httpd->client(endpoint => '/set')->invoke(post_file => { name => 'a.txt' })), 'response_too_large',
        'a budget that is set holds';
};

subtest 'a result does not hang on listing' => sub {
    my $httpd = Sezzlee::Httpd->start(modules => [qw(mime socache_shmcb)], expect => [qr/sezzlee:warn/],
        files => { 'htdocs/files/a.txt' => text_of(300_000) },
        config => endpoint('/mcp', $TOOL, 'SezzleeOnUnknown hide')
            . "<Location /files/secret.txt>\nRequire all denied\n</Location>\n");
    my $client = $httpd->client;
    is $client->call(load_tool => { name => 'get_file' })->{answer}{error}, 'unknown_tool', 'the tool is hidden';
    is peek($client, keep($client, 'a.txt')), 'ok', 'its result is read';
};

subtest 'Redis' => sub {
    my $redis = redis();
    my @cli = (qw(redis-cli -n 1 -p), $redis->port);
    my ($commands) = read_file('docs/reference/store.md') =~ /^ACL SETUSER (.*)/m;
    run_or_die(@cli, qw(ACL SETUSER), split ' ', $commands);
    my $httpd = Sezzlee::Httpd->start(modules => ['mime'],
        files => { 'htdocs/files/a.txt' => 'a' x (12 * $MIB) },
        config => 'SezzleeStore redis:sezzlee:s3cret@127.0.0.1:' . $redis->port . "/1\n"
            . endpoint('/mcp', $TOOL, 'SezzleeRateLimit 99 99'));
    my @caller = (headers => { basic_auth('alice'), Cookie => 'a=1', 'X-Customer-Id' => 7 });
    my $client = $httpd->client(@caller);
    $client->search;
    my $idle = sum $httpd->kilobytes('RssAnon');
    my @handles = map { keep($client, 'a.txt') } 1 .. 3;
    is_deeply [map { peek($client, $_) } @handles], [qw(result_unavailable ok ok)],
        'the ACL of the manual is enough';
    in_parallel(6, sub ($) { peek($httpd->client(@caller), $handles[-1]) for 1 .. 3; return });
    SKIP: {
        skip 'a sanitizer holds freed memory', 1 if $ENV{SEZZLEE_PRELOAD};
        ok wait_until(sub { sum($httpd->kilobytes('RssAnon')) - $idle < 12 * 1024 }),
            'large replies leave no memory behind';
    }

    my ($handle, $key) = @FORMAT_1;
    run_or_die(@cli, SETEX => "sezzlee:result:$key", 600, qq{Jget_file\n[{"id":1},{"id":2}]});
    is_deeply part($client, $handle, path => '/1')->{value}, { id => 2 }, 'format 1 still opens';
    is peek($httpd->client(headers => { basic_auth('bob') }), $handle), 'result_unavailable',
        '... for its caller alone';
};

subtest 'the results of version 0.1.0 in shmcb outlast the upgrade' => sub {
    my ($handle, $key) = @FORMAT_1;
    my $httpd = Sezzlee::Httpd->start(modules => ['socache_shmcb', test_module('former')]);
    $httpd->configure("Mutex flock:run sezzlee-store\nFormerResult $key\n$MCP")->graceful;
    my ($alice, $bob) = map { $httpd->client(headers => { basic_auth($_), Cookie => 'a=1' }) } qw(alice bob);
    is_deeply part($alice, $handle)->{value}, [1, 2], 'for their caller';
    is peek($bob, $handle), 'result_unavailable', '... alone';
};

subtest 'a child killed at work leaves the store usable' => sub {
    my $text = text_of(4 * $MIB);
    my $httpd = Sezzlee::Httpd->start(modules => [qw(mime socache_shmcb)],
        files => { 'htdocs/files/a.txt' => $text },
        config => "StartServers 1\nMinSpareThreads 1\n$MCP");
    my $handle = keep($httpd->client, 'a.txt');
    my @doomed = $httpd->children;
    # The first job kills the children while the others keep the lock busy.
    in_parallel(5, sub ($n) {
        my $reader = $httpd->client;
        peek($reader, $handle) for 1 .. ($n == 1 ? 10 : 200);
        return $n == 1 ? kill KILL => @doomed : ();
    });
    ok wait_until(sub { !kill 0, @doomed }), 'the children are gone';
    my $client = $httpd->client;
    ok read_all($client, $handle) eq $text, 'an old result is whole';
    is peek($client, keep($client, 'a.txt')), 'ok', 'a new one is kept';
};

subtest 'a handle is its caller\'s' => sub {
    my $basic = "AuthType Basic\nAuthName x\nAuthUserFile users\nRequire valid-user\n";
    my $httpd = Sezzlee::Httpd->start(ports => ['tls'], expect => [qr/auth_openidc:warn/],
        modules => [qw(mime socache_shmcb auth_basic authn_file auth_openidc ssl)],
        files => { users => htpasswd(qw(alice bob)), 'htdocs/files/a.txt' => text_of(300_000),
            'api.json' => { %{ openapi('/a' => { get => {} }) }, components => { securitySchemes =>
                { shop => { type => 'apiKey', in => 'header', name => 'X-Shop' } } } } },
        config => endpoint('/mcp', $TOOL, 'SezzleeOpenAPI api.json') . endpoint('/other', $TOOL) . endpoint('/basic', $TOOL, $basic)
            . endpoint('/token', $TOOL, 'AuthType oauth20', 'Require valid-user')
            . tls_host('SSLVerifyClient optional') . <<~"CONF");
        OIDCOAuthVerifyCertFiles $KEY->{cert}
        OIDCOAuthRemoteUserClaim sub
        <VirtualHost *:\${PORT}>\nServerName one.example\n</VirtualHost>
        <VirtualHost *:\${PORT}>\nServerName two.example\n</VirtualHost>
        CONF
    my @alice = (headers => { basic_auth('alice') });
    my @bob = (headers => { basic_auth('bob') });
    my $token = sub (%claims) { (endpoint => '/token', headers => { bearer($KEY, %claims) }) };
    my $holder = sub ($name) { (port => $httpd->port('tls'), tls => certificate($name)) };
    my $header = sub ($name, $value) { [headers => { basic_auth('alice'), $name => $value }] };
    my @strangers = (
        ['another user', [@alice, endpoint => '/basic'], [@bob, endpoint => '/basic']],
        ['another user of an open endpoint', \@alice, \@bob],
        ['a wrong password there', \@alice, [headers => { basic_auth('alice', 'guess') }]],
        ['no credentials', \@alice, []],
        ['another subject', [$token->(sub => 'alice')], [$token->(sub => 'bob')]],
        ['another certificate', [$holder->('alice')], [$holder->('bob')]],
        ['another anonymous address', [], [from => '127.0.0.2']],
        ['one more header', \@alice, $header->('X-Shop' => 1)],
        ['another endpoint', \@alice, [@alice, endpoint => '/other']],
        ['another virtual host', [host => 'one.example'], [host => 'two.example']],
        map { ["another $_", $header->($_, 'a=1'), $header->($_, 'a=2')] }
            qw(Cookie X-API-Key apikey Private-Token X-Tenant-Id X-Forwarded-User X-Auth-Request-Email
                X-Customer-Id X-Subject X-Shop),
    );
    my @same = (
        ['a renewed token', [$token->(sub => 'alice')], [$token->(sub => 'alice', jti => 2)]],
        ['a new address', \@alice, [@alice, from => '127.0.0.2']],
        ['a balancer\'s cookie', map { $header->(Cookie => $_) } 'id=1; AWSALB=a', 'AWSALB=b; id=1'],
        ['another order of headers', [headers => ['X-Key' => 1, Cookie => 2]],
            [headers => [cookie => 2, 'x-key' => 1]]],
        map { ["a new $_", $header->($_, 1), $header->($_, 2)] }
            qw(traceparent X-Request-Id X-Client-Request-Id X-Amzn-Trace-Id CF-Ray Idempotency-Key X-Forwarded-For),
    );
    for my $case ((map { [@{$_}, 'result_unavailable'] } @strangers), map { [@{$_}, 'ok'] } @same) {
        my ($name, $issued_to, $reader, $expected) = @{$case};
        my $owner = $httpd->client(@{$issued_to});
        my $handle = keep($owner, 'a.txt');
        is_deeply [peek($httpd->client(@{$reader}), $handle), peek($owner, $handle)],
            [$expected, 'ok'], "$name: $expected";
    }
};

subtest 'a prolonged session keeps its handles' => sub {
    my $httpd = Sezzlee::Httpd->start(
        modules => [qw(mime socache_shmcb auth_form authn_file request session session_cookie)],
        files => { users => htpasswd(qw(alice bob)), 'htdocs/files/a.txt' => text_of(300_000) },
        config => endpoint('/mcp', $TOOL, <<~'CONF'));
        AuthType form
        AuthName x
        AuthUserFile users
        Require valid-user
        Session On
        SessionCookieName s path=/
        SessionMaxAge 600
        CONF
    my $signed_in = sub ($name) { $httpd->client(headers => { Cookie => "s=x-user=$name&x-pw=$name-password" }) };
    my $call = $signed_in->('alice')->call(invoke_tool => { name => 'get_file', arguments => { name => 'a.txt' } });
    my ($renewed) = $call->{http}{headers}{'set-cookie'} =~ /\A([^;]*expiry=\d+)/;
    my $handle = $call->{answer}{stored}{handle};
    is peek($httpd->client(headers => { Cookie => $renewed }), $handle), 'ok', 'with the cookie that the answer set';
    is peek($signed_in->('bob'), $handle), 'result_unavailable', 'but not for another user';
};

subtest 'other providers, and none' => sub {
    my %options = (files => { 'htdocs/files/a.txt' => text_of(300_000) });
    my ($port, $memcached) = memcached();
    my $httpd = Sezzlee::Httpd->start(%options, modules => [qw(mime socache_memcache)],
        config => "SezzleeStore memcache:127.0.0.1:$port\n$MCP");
    ok read_all($httpd->client, keep($httpd->client, 'a.txt')) eq text_of(300_000), 'memcache';

    my $bare = Sezzlee::Httpd->start(%options, modules => ['mime'], config => $MCP);
    is keep($bare->client, 'a.txt'), 'response_too_large', 'no store, no handle';
    unlike $bare->client->rpc('tools/list')->{body}, qr/"name":"read_result"/,
        'and no read_result';
};

subtest 'a batch holds one result at a time' => sub {
    my $redis = redis();
    for my $store ('shmcb', 'redis:127.0.0.1:' . $redis->port) {
        my $httpd = Sezzlee::Httpd->start(modules => [qw(mime socache_shmcb)],
            env => { ASAN_OPTIONS => join ':', $ENV{ASAN_OPTIONS} // (), 'quarantine_size_mb=1' },
            files => { 'htdocs/files/a.txt' => text_of(4 * $MIB) },
            config => "SezzleeStore $store\n$MCP");
        my $client = $httpd->client;
        my @read = (read_result => handle => keep($client, 'a.txt'), limit => 1);
        my $before = max $httpd->kilobytes('VmHWM');
        my $replies = $client->request(POST => '/mcp', json => [map { tool_call($_, @read) } 1 .. 64])->{json};
        is scalar(grep { $_->{result} && !$_->{result}{isError} } @{$replies}), 64, "$store: 64 reads of 4 MiB";
        cmp_ok max($httpd->kilobytes('VmHWM')) - $before, '<', 64 * 1024, '... take under 64 MiB';
    }
};

subtest 'memory is flat over restarts' => sub {
    my $httpd = Sezzlee::Httpd->start(modules => [qw(socache_shmcb)],
        config => endpoint('/mcp', $TOOL, 'SezzleeRateLimit 9 9'));
    my $segments = sub { scalar(() = read_file('/proc/' . $httpd->pid . '/maps') =~ /rw-s/g) };
    my $before = $segments->();
    $httpd->graceful for 1 .. 3;
    is $segments->(), $before, 'no shared segment is left behind';
};

for my $case (
    ['nosuch', qr/no provider 'nosuch'; is mod_socache_nosuch loaded/],
    ['dbm:results', qr/use shmcb/],
    ['shmcb:x(9000)', qr/at least 262144 bytes/],
    ['shmcb:x(64M)', qr/not numerical/],
    ['redis://:50%off@host', qr/as %25/],
    map { [$_, qr/name one Redis server/] }
        'redis', 'redis:a:1,b:2', 'redis:a,b', 'redis:a:99999', 'redis:a/x', 'redis:secret@a',
) {
    my ($argument, $cause) = @{$case};
    like Sezzlee::Httpd->new(modules => [qw(socache_dbm socache_shmcb)], config => "SezzleeStore $argument\n")
        ->check->{output}, qr/line 1 of \S+test.conf.*$cause/s, "SezzleeStore $argument";
}

done_testing;
