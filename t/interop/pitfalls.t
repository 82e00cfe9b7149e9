# Ten ways in which MCP servers commonly fail real clients.
use v5.36;

use Interop qw(answer browse drive github_document);
use Sezzlee::Backend;
use Sezzlee::Fixtures qw(basic_auth htpasswd);
use Sezzlee::Httpd;
use Sezzlee::Util qw(from_json to_json);
use Test::More;

my $KNOWN = '/.well-known/oauth-protected-resource';
my $app = Sezzlee::Backend->start('*' => [200, { 'Content-Type' => 'text/html' }, '<p>app']);
my $stranger = Sezzlee::Backend->start('*' => [200, { 'Content-Type' => 'text/html' }, '<p>app']);
my $backend = Sezzlee::Backend->start;
my $github = github_document();
my $httpd = Sezzlee::Httpd->start(mpm => 'prefork', expect => [qr/several pages/],
    modules => [qw(auth_basic authn_file dir php proxy proxy_http socache_shmcb)],
    files => { users => htpasswd('alice'), 'htdocs/index.html' => 'app', 'htdocs/mcp/index.html' => 'a directory',
        'htdocs/who.php' => '<?php echo getallheaders()["Authorization"];' },
    config => <<~"CONF");
    ProxyPass /api/ @{[ $backend->url('/') ]}
    FallbackResource /index.html
    ErrorDocument 400 /index.html
    ErrorDocument 404 /index.html
    ErrorDocument 405 /index.html
    <Files *.php>
        SetHandler application/x-httpd-php
    </Files>
    <Location />
        AuthType Basic
        AuthName site
        AuthUserFile users
        Require valid-user
    </Location>
    <Location /mcp>
        SetHandler sezzlee
        SezzleeTool create_note POST /api/notes "Create a note"
        SezzleeTool who GET /who.php "Say who is calling"
        SezzleeResource http://127.0.0.1:\${PORT}/mcp https://id.example
        SezzleeAllowOrigin @{[ $app->url ]}
    </Location>
    <Location /direct>
        SetHandler sezzlee
        SezzleeOpenAPI $github /api
        SezzleeListMode direct
    </Location>
    CONF
my %alice = basic_auth('alice');
my $modern = $httpd->client(headers => \%alice);
my $legacy = $modern->with(version => '2025-11-25');

subtest '1. neither spelling of the URL redirects' => sub {
    is $modern->with(endpoint => $_)->rpc('tools/list')->{status}, 200, $_ for qw(/mcp /mcp/);
    is scalar @{ drive({ sdk => 'v1' }, $httpd->url('/mcp/'), [], \%alice)->{tools} }, 5, 'for a client';
};

subtest '2. Accept is not checked' => sub {
    is $legacy->rpc('ping', {}, headers => { Accept => $_ })->{status}, 200, $_ // 'none'
        for undef, qw(application/json text/event-stream */*);
};

subtest '3. a notification gets an empty 202' => sub {
    my $response = $legacy->request(POST => '/mcp',
        json => { jsonrpc => '2.0', method => 'notifications/initialized' });
    is_deeply [@{$response}{qw(status body)}], [202, ''], 'notifications/initialized';
};

subtest '4. GET and DELETE get 405' => sub {
    for my $method (qw(GET DELETE)) {
        my $response = $legacy->request($method, '/mcp', headers => { Accept => 'text/event-stream' });
        is_deeply [$response->{status}, $response->{headers}{allow}, $response->{complete}],
            [405, 'POST, OPTIONS', 1], $method;
    }
};

subtest '5. the metadata is where the challenge says, past the login and the catch-all' => sub {
    my $challenge = $httpd->client->rpc('tools/list')->{headers}{'www-authenticate'};
    like $challenge, qr/resource_metadata="\Q@{[ $httpd->url("$KNOWN\/mcp") ]}\E"/, 'the challenge';
    is $httpd->client->get($_)->{json}{resource}, $httpd->url('/mcp'), $_ for "$KNOWN/mcp", $KNOWN;
};

subtest '6. a browser on an allowed origin can sign in and call' => sub {
    my $request = sub ($path, $init, $read) {
        return { run => sprintf 'fetch(%s, %s).then(%s, () => "blocked")',
            to_json($httpd->url($path)), to_json($init), $read };
    };
    my %version = ('MCP-Protocol-Version' => '2025-11-25');
    my $ping = sub (%headers) {
        return { method => 'POST', body => '{"jsonrpc":"2.0","id":1,"method":"ping"}',
            headers => { 'Content-Type' => 'application/json', 'Mcp-Method' => 'ping', %version, %headers } };
    };
    my @steps = (
        $request->('/mcp', $ping->(), 'r => r.headers.get("WWW-Authenticate").split(" ")[0]'),
        $request->("$KNOWN/mcp", { headers => \%version }, 'async r => (await r.json()).resource'),
        $request->('/mcp', $ping->(%alice), 'r => r.status'));
    is_deeply browse({}, { open => $app->url }, @steps, { open => $stranger->url }, @steps)->{seen},
        ['Bearer', $httpd->url('/mcp'), 200, ('blocked') x 3], 'and one on another origin cannot';
};

subtest '7. free-form arguments' => sub {
    my $run = drive({ sdk => 'v1' }, $httpd->url('/mcp'),
        [[invoke_tool => { name => 'create_note', arguments => '{"body":{"a":1}}' }]], \%alice);
    my ($invoke) = grep { $_->{name} eq 'invoke_tool' } @{ $run->{tools} };
    my $declared = $invoke->{inputSchema}{properties}{arguments};
    ok $declared->{type} eq 'object' && $declared->{additionalProperties}, 'are declared open';
    is answer($run->{results}[0])->{body}{body}, '{"a":1}', 'and may come as a string';
};

# The keywords in a schema that some client refuses.
sub refused_in ($schema) {
    return () if ref $schema ne 'HASH';
    my $type = $schema->{type} // '';
    return (grep { exists $schema->{$_} } qw($ref $defs const oneOf allOf not examples exclusiveMinimum)),
        (ref $type ? 'a list of types' : ()),
        ($type eq 'array' && !$schema->{items} ? 'array without items' : ()),
        ($type ne 'object' && $schema->{properties} ? 'properties of no object' : ()),
        (map {"enum of $type: '$_'"} grep { $type ne 'string' || !length } @{ $schema->{enum} // [] }),
        (map {"required $_"} grep { !$schema->{properties}{$_} } @{ $schema->{required} // [] }),
        map { refused_in($_) } values %{ $schema->{properties} // {} },
            @{$schema}{qw(items additionalProperties)}, @{ $schema->{anyOf} // [] };
}

sub faults_of ($tool) {
    my $schema = $tool->{inputSchema};
    return map { "$tool->{name}: $_" } refused_in($schema),
        ($schema->{anyOf} ? 'anyOf at the root' : ()),
        (grep { !/\A[\w.-]{1,64}\z/a } keys %{ $schema->{properties} }),
        ($schema->{properties} ? () : 'no properties'),
        ($tool->{name} =~ /\A[\w-]{1,48}\z/a ? () : 'name'),
        (exists $tool->{annotations}{readOnlyHint} ? () : 'no annotations');
}

subtest '8. definitions keep to what every client takes' => sub {
    for my $case (['/mcp', 5], ['/direct', 1235]) {
        my ($path, $count) = @{$case};
        my $tools = drive({ sdk => 'v1' }, $httpd->url($path), [], \%alice)->{tools};
        is scalar @{$tools}, $count, "$path lists $count";
        is_deeply [map { faults_of($_) } @{$tools}], [], 'with no fault';
    }
};

subtest '9. results are complete in themselves' => sub {
    my $list = $modern->rpc('tools/list')->{json}{result};
    is_deeply [grep { !defined $list->{$_} } qw(resultType ttlMs cacheScope)], [], 'the modern fields';
    for my $client ($modern, $legacy) {
        my $result = $client->call('search_tools')->{http}{json}{result};
        is from_json($result->{content}[0]{text})->{total}, 2, 'the text holds the answer';
        ok !exists $result->{structuredContent}, 'and nothing stands in for it';
    }
};

subtest '10. the layer in front does no harm' => sub {
    is $modern->invoke('who')->{body}, $alice{Authorization}, 'PHP gets the credentials';
    is $modern->with(host => 'public.example')->rpc('tools/list')->{status}, 200, 'a proxy\'s Host';
    is $modern->rpc('tools/list', {}, headers => { 'User-Agent' => 'Claude-User' })->{status}, 200,
        'an agent\'s User-Agent';
    for my $case ([404, -32601, 'no/such'], [400, -32020, 'tools/list', 'Mcp-Method' => 'other']) {
        my ($status, $code, $method, %headers) = @{$case};
        my $response = $modern->rpc($method, {}, headers => \%headers);
        is_deeply [$response->{status}, $response->{json}{error}{code}], [$status, $code],
            "no error page replaces a $status";
    }
};

done_testing;
