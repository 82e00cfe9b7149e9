# Each client connects, lists, searches, loads, calls and reads a result.
use v5.36;
use utf8;

use Interop qw(answer drive inspector);
use Sezzlee::Backend;
use Sezzlee::Fixtures qw(basic_auth htpasswd);
use Sezzlee::Httpd;
use Sezzlee::Util qw(from_json source_dir);
use Test::More;

my $MODERN = '2026-07-28';
my @META_TOOLS = qw(invoke_readonly invoke_tool load_tool read_result search_tools);
my $backend = Sezzlee::Backend->start(
    '/orders/7' => [200, {}, { id => 7, note => 'süß 😀' }],
    '/orders/8' => [404, {}, {}],
    '/products' => [200, {}, [map { { id => $_ } } 1 .. 40_000]],
    '/receipts/7' => [200, { 'Content-Type' => 'image/png' }, "\x89PNG\r\n\x1a\n"],
    '/ping' => [200, { 'Content-Type' => 'text/plain; charset=utf-8' }, "a\xffb"]);
my $document = source_dir() . '/conf/demo/openapi.yaml';
my $httpd = Sezzlee::Httpd->start(
    modules => [qw(auth_basic authn_file proxy proxy_http socache_shmcb)],
    files => { users => htpasswd('alice') },
    config => <<~"CONF");
    CustomLog logs/access.log "%{MCP-Protocol-Version}i %{Mcp-Name}i %U%q"
    ProxyPass /api/ @{[ $backend->url('/') ]}
    <LocationMatch ^/(api|mcp|direct)>
        AuthType Basic
        AuthName shop
        AuthUserFile users
        Require valid-user
    </LocationMatch>
    <Location /mcp>
        SetHandler sezzlee
        SezzleeOpenAPI $document /api
    </Location>
    <Location /direct>
        SetHandler sezzlee
        SezzleeOpenAPI $document /api
        SezzleeListMode direct
    </Location>
    CONF
my %alice = basic_auth('alice');

sub invoke ($name, %arguments) { return [invoke_tool => { name => $name, arguments => \%arguments }] }

sub names ($tools) { return [sort map { $_->{name} } @{$tools}] }

sub check_session ($run) {
    my ($found, $loaded, $order, $missing, $image, $text, undef, $part) = @{ $run->{results} };
    is_deeply names($run->{tools}), \@META_TOOLS, 'lists';
    is answer($found)->{results}[0]{name}, 'add_order_note', 'searches';
    is_deeply answer($loaded)->{inputSchema}{required}, ['id'], 'loads';
    is_deeply answer($order)->{body}, { id => 7, note => 'süß 😀' }, 'calls';
    ok $missing->{isError} && answer($missing)->{error} eq 'not_found', 'gets an error as a result';
    is_deeply $image->{content}[1], { type => 'image', mimeType => 'image/png', data => 'iVBORw0KGgo=' },
        'gets an image';
    is answer($text)->{body}, "a\x{fffd}b", 'gets broken text mended';
    is answer($part)->{value}, 40_000, 'reads a stored result';
    return;
}

my @calls = ([search_tools => { query => 'add a note to an order' }], [load_tool => { name => 'get_order' }],
    invoke('get_order', id => 7), invoke('get_order', id => 8), invoke('get_order_receipt', id => 7),
    invoke('ping'), invoke('list_products'), [read_result => { handle => '$handle', path => '/39999/id' }]);
my @older = qw(2025-03-26 2025-06-18);
my $number = 0;

for my $case (
    ['v1', '2025-11-25', { sdk => 'v1' }],
    (map { ['v1', $_, { sdk => 'v1', offer => $_ }] } @older),
    ['v2, legacy', '2025-11-25', { sdk => 'v2', mode => 'legacy' }],
    (map { ['v2, legacy', $_, { sdk => 'v2', mode => 'legacy', offer => $_ }] } @older),
    ['v2, auto', $MODERN, { sdk => 'v2', mode => 'auto' }],
    ['v2, pinned', $MODERN, { sdk => 'v2', mode => { pin => $MODERN } }],
    ['mcp-remote, legacy', '2025-11-25', { sdk => 'v1', bridge => 'legacy' }],
    ['mcp-remote, auto', $MODERN, { sdk => 'v1', bridge => 'auto' }],
) {
    my ($name, $version, $client) = @{$case};
    subtest "$name: $version" => sub {
        my $path = '/mcp?' . ++$number;
        check_session(drive($client, $httpd->url($path), \@calls, \%alice));
        like +($httpd->access_log(qr/^\S+ \S+ \Q$path\E$/, scalar @calls))[-1], qr/\A$version /,
            'in that revision';
        return if $client->{offer};

        my $direct = drive($client, $httpd->url('/direct'), [[get_order => { id => 7 }]], \%alice);
        ok scalar(grep { $_ eq 'create_order' } @{ names($direct->{tools}) }), 'lists directly';
        is answer($direct->{results}[0])->{body}{id}, 7, 'and calls directly';
    };
}

sub inspect ($path, $era, @arguments) {
    my ($failed, $output) = inspector($httpd->url($path), $era, \%alice, @arguments);
    is $failed, 0, "Inspector, $era: $path @arguments[0, 1]" or diag $output;
    return $output;
}

for my $era (qw(legacy modern)) {
    # A warning, which leaves the exit status alone, would not parse.
    is_deeply names(from_json(inspect('/mcp', $era, qw(tools/list --strict)))->{tools}), \@META_TOOLS,
        'with no remark';
    like inspect('/direct', $era, qw(tools/list --strict)), qr/"create_order"/, 'with the operations';
    is answer(from_json(inspect('/mcp', $era,
        qw(tools/call --tool-name invoke_tool --tool-arg name=get_order arguments={"id":7}))))->{body}{id},
        7, 'with the order';
}

done_testing;
