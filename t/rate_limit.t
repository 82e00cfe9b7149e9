# SezzleeRateLimit on one node, with no store.
use v5.36;

use Sezzlee::Fixtures qw(basic_auth certificate htpasswd test_module tls_host);
use Sezzlee::Httpd;
use Sezzlee::Load qw(in_parallel outcome tally);
use Sezzlee::Util qw(wait_until);
use Test::More;

my $LIMITED = 'rate_limit_exceeded';
my $server = certificate('localhost');

sub endpoint ($path, $limit, $more = '') {
    return <<~"CONF";
        <Location $path>
            SetHandler sezzlee
            SezzleeTool get_a GET /a.txt "Fetch a"
            SezzleeRateLimit $limit
            $more
        </Location>
        CONF
}

my $httpd = Sezzlee::Httpd->start(mpm => 'prefork', ports => ['tls'],
    modules => [qw(auth_basic authn_file remoteip ssl)],
    files => { users => htpasswd(qw(alice Alice bob)), 'htdocs/a.txt' => 'a' },
    config => endpoint('/mcp', '100 3600') . endpoint('/open', '2 3600')
        . endpoint('/brief', '1 2')
        . endpoint('/basic', '2 3600',
            "AuthType Basic\nAuthName x\nAuthUserFile users\nRequire valid-user")
        . tls_host('SSLVerifyClient optional_no_ca', 'SSLUserName SSL_CLIENT_S_DN_CN')
        . <<~'CONF');
        StartServers 10
        RemoteIPHeader X-Forwarded-For
        RemoteIPInternalProxy 127.0.0.9
        CONF

# Whether each of these callers in turn gets a search through.
sub admitted ($endpoint, @callers) {
    return join '', map { $httpd->client(endpoint => $endpoint, @{$_})->search->{error} ? 0 : 1 }
        @callers;
}

sub behind_proxy ($address) {
    return [from => '127.0.0.9', headers => { 'X-Forwarded-For' => $address }];
}

sub holder (@certificate) {
    return [port => $httpd->port('tls'), from => '127.0.0.5',
        tls => { ca => $server->{ca}, cert => certificate(@certificate)->{cert} }];
}

is_deeply tally(in_parallel(8, sub ($) {
    my $client = $httpd->client;
    return map { outcome($client->invoke('get_a')) } 1 .. 40;
})), { ok => 100, $LIMITED => 220 }, 'exact across eight children';
is scalar($httpd->access_log(qr{GET /a[.]txt}, 100)), 100, 'a refused call is not sent';

my $refusal = $httpd->client->search;
is $refusal->{error}, $LIMITED, 'every meta-tool counts';
ok $refusal->{retryable}, 'the refusal is retryable';
ok $refusal->{retryAfterSeconds} > 3500 && $refusal->{retryAfterSeconds} <= 3600,
    'and says when';
ok $httpd->client->rpc('tools/list')->{json}{result}, 'listing is not a call';

is admitted('/basic', map { [headers => { basic_auth($_) }] } qw(alice alice alice bob)),
    '1101', 'each user has a limit';
is admitted('/basic', [headers => { basic_auth('alice') }, from => '127.0.0.2']),
    '0', 'from any address';
is admitted('/basic', [headers => { basic_auth('Alice') }]), '0', 'and in any spelling';
is admitted('/open', map { [headers => { basic_auth("u$_"), 'X-Forwarded-For' => "192.0.2.$_" }] } 1 .. 3),
    '110', 'an unchecked name or forwarded address is no key';
is admitted('/open', [from => '127.0.0.2']), '1', 'another address is';
is admitted('/open', map { behind_proxy($_) } qw(192.0.2.1 192.0.2.1 ::ffff:192.0.2.1 192.0.2.2)),
    '1101', 'and so is one from a trusted proxy, however it is written';
is admitted('/open', map { behind_proxy("2001:db8:0:$_") } qw(1::1 1::2 1:ffff::3 2::1)),
    '1101', 'an IPv6 /64 is one caller';
is admitted('/open', map { holder($_) } qw(carol carol carol dave)),
    '1101', 'a verified certificate is a key';
is admitted('/open', map { holder("name$_", "name$_-ca") } 1 .. 3),
    '110', 'one that nobody vouches for is not';

is admitted('/brief', [], []), '10', 'a short window closes';
ok wait_until(sub { admitted('/brief', []) }, 5), 'and opens again, though the caller kept trying';

$httpd->graceful;
is $httpd->client->search->{error}, $LIMITED, 'a graceful restart frees nobody';

# One killed child can leave the mutex to several dead threads in a row, and APR
# takes each for a process that has gone.
my $bereft = Sezzlee::Httpd->start(mpm => 'prefork', modules => [test_module('orphan')],
    config => endpoint('/mcp', '1 3600') . "<Location /orphan>\nSetHandler orphan\n</Location>\n");
is $bereft->client->get('/orphan?sezzlee-rate-limit/0.1.0')->{status}, 204, 'an owner of the mutex dies' for 1, 2;
my @children = $bereft->children;
kill TERM => @children;
ok wait_until(sub { !kill 0, @children }, 30), 'and then all children end';
is_deeply [map { outcome($bereft->client->search) } 1, 2], ['ok', $LIMITED], 'their successors still count';

done_testing;
