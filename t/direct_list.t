# SezzleeListMode direct: pages, names and calls.
use v5.36;

use Sezzlee::Backend ();
use Sezzlee::Fixtures qw(basic_auth endpoint htpasswd openapi);
use Sezzlee::Httpd ();
use Sezzlee::Util qw(to_json);
use Test::More;

my $backend = Sezzlee::Backend->start;
my @numbers = map { sprintf '%03d', $_ } 1 .. 90;
my %open = map {
    ("/open/$_/{id}" => { get => { operationId => "t$_", description => 'word ' x 8000,
        parameters => [{ name => 'id', in => 'path', required => \1 }] } })
} grep { $_ % 3 } @numbers;
my @open = 'SezzleeOpenAPI ${ROOT}/open.json /api';
my $LONG = 'long_' . 'name_' x 10;
my @closed = map {qq{SezzleeTool t$_ GET /api/closed/$_ "Tool $_"}} grep { $_ % 3 == 0 } @numbers;
my $doubtful = 'SezzleeTool doubtful GET /unruled "No rule applies"';
my $BUDGET = 'SezzleeMaxResponseBytes 4096';
my @DIRECT = ('SezzleeListMode direct', $BUDGET);

my $httpd = Sezzlee::Httpd->start(
    modules => [qw(proxy proxy_http auth_basic authn_file socache_shmcb)],
    define  => { BACKEND => $backend->url },
    files   => { users => htpasswd(qw(alice bob)), 'open.json' => to_json(openapi(%open)) },
    expect  => [qr/AH01631/, qr/SZ02/, qr/several pages/],
    config  => <<~'CONF'
    ProxyPass /api/ ${BACKEND}/
    <Location /api/open>
        Require all granted
    </Location>
    <Location /api/closed>
        AuthType Basic
        AuthName test
        AuthUserFile ${ROOT}/users
        Require user alice
    </Location>
    CONF
        . endpoint('/mcp', @DIRECT, @open, @closed, $doubtful)
        . endpoint('/small', @DIRECT, @open, $doubtful)
        . endpoint('/sure', @DIRECT, 'SezzleeOnUnknown hide', $doubtful)
        . endpoint('/one', @DIRECT, @open, 'SezzleeInclude name=t00*')
        . endpoint('/long', @DIRECT, map {qq{SezzleeTool $LONG$_ GET /api/open/$_ "Tool"}} qw(a b)));
my $alice = $httpd->client(headers => { basic_auth('alice') });
my $bob = $httpd->client(headers => { basic_auth('bob') });

sub pages ($client) {
    my @pages = $client->rpc('tools/list');
    while (my $cursor = $pages[-1]{json}{result}{nextCursor}) {
        push @pages, $client->rpc('tools/list', { cursor => $cursor });
    }
    return @pages;
}

sub tools (@pages) { return map { @{ $_->{json}{result}{tools} } } @pages }

my @pages = pages($alice);
is scalar @pages, 3, 'a long list has pages';
is_deeply [map { $_->{name} } tools(@pages)], ['doubtful', (map {"t$_"} @numbers), 'read_result'],
    'they hold each tool once, in order';
is_deeply [map { $_->{name} } grep { $_->{_meta}{authUncertain} } tools(@pages)], ['doubtful'], 'a doubt is marked';
is_deeply [map { $_->{name} } tools(pages($bob->with(endpoint => '/sure')))], ['read_result'], '... or hidden';
is_deeply [@{ $pages[0]{json}{result} }{qw(cacheScope ttlMs)}], ['private', 5000], 'the list is private and brief';
for my $version ('2026-07-28', '2025-06-18') {
    is_deeply [map { $_->{body} } pages($bob->with(version => $version))],
        [map { $_->{body} } pages($bob->with(version => $version, endpoint => '/small'))],
        "$version: hidden tools are absent, byte for byte";
}
is $alice->rpc('tools/list', { cursor => $_ })->{json}{error}{code}, -32_602, "the cursor '$_' was never issued"
    for '', 't003', 't003.00000000', 5;

is $bob->call(t001 => { id => 'a b' })->{answer}{body}{target}, '/open/001/a%20b', 'a tool is called by its name';
is $alice->call('t003')->{answer}{status}, 200, 'a guarded one too';
is_deeply [@{ $bob->call('t003')->{answer} }{qw(error status)}], ['forbidden', 401], "a hidden one gets httpd's answer";
is $bob->rpc('tools/call', { name => $_ })->{json}{error}{code}, -32_602, "$_ is no tool here" for qw(nope search_tools);

my ($short, $twin) = map { $_->{name} } tools(pages($bob->with(endpoint => '/long')));
like $short, qr/\Along_(?:name_){6}name_[0-9a-f]{8}\z/, "a long name leaves room for a client's prefix";
isnt $short, $twin, '... and stays apart from its twin';
is_deeply [map { $bob->with(endpoint => '/long')->call($_)->{answer}{body}{target} } $short, $twin, "${LONG}a"],
    [qw(/open/a /open/b /open/a)], '... and both of its names call it';

is scalar pages($bob->with(endpoint => '/one')), 1, 'a list is not held to the budget of an answer';
like $httpd->error_log, qr{/mcp: its tools/list takes several pages}, 'start-up warns of pages';
unlike $httpd->error_log, qr{/one: its}, '... only where there are any';

done_testing;
