# Streamable HTTP and JSON-RPC, in both eras, on the wire.
use v5.36;

use MIME::Base64 qw(encode_base64);
use Sezzlee::Httpd ();
use Sezzlee::Util qw(from_json to_json);
use Test::More;

my $MODERN = '2026-07-28';
my @LEGACY = qw(2025-11-25 2025-06-18 2025-03-26);
my $VERSION_KEY = 'io.modelcontextprotocol/protocolVersion';
my %META = ($VERSION_KEY => $MODERN, 'io.modelcontextprotocol/clientCapabilities' => {});

my $httpd = Sezzlee::Httpd->start(
    files  => { 'htdocs/a.txt' => 'hello' },
    config => <<~'CONF');
    ErrorDocument 400 "replaced"
    ErrorDocument 404 "replaced"
    <Location /mcp>
        SetHandler sezzlee
        SezzleeTool get_a GET /a.txt "Fetch a"
        SezzleeInstructions "Say \"please\"."
        SezzleeMaxRequestBytes 100000
    </Location>
    CONF
my $client = $httpd->client;

sub post ($body, %headers) {
    return $client->request(POST => '/mcp', body => ref $body ? to_json($body) : $body,
        headers => { 'Content-Type' => 'application/json', %headers });
}

sub message ($method, %more) { return { jsonrpc => '2.0', id => 7, method => $method, %more } }

sub modern ($method, $params = {}, %headers) {
    return post(message($method, params => { _meta => \%META, %{$params} }),
        'MCP-Protocol-Version' => $MODERN, 'Mcp-Method' => $method, %headers);
}

sub refused ($response, $status, $code, $id, $name) {
    return is_deeply [$response->{status}, $response->{json}{error}{code}, $response->{json}{id}],
        [$status, $code, $id], $name;
}

subtest 'HTTP' => sub {
    for my $method (qw(GET DELETE PUT TRACE)) {
        my $response = $client->request($method, '/mcp');
        is "$response->{status} $response->{headers}{allow}", '405 POST, OPTIONS', $method;
    }
    is $client->request(OPTIONS => '/mcp')->{status}, 204, 'OPTIONS';
    is post(message('ping'), 'Content-Type' => $_)->{status}, 415, 'another media type'
        for 'text/plain', 'application/jsonx', undef;
    my $response = post(message('ping'), 'Content-Type' => 'Application/JSON; charset=utf-8',
        Accept => 'text/html', 'Mcp-Session-Id' => 'x');
    is $response->{body}, '{"jsonrpc":"2.0","id":7,"result":{}}', 'parameters and Accept are ignored';
    is $response->{headers}{'content-type'}, 'application/json', 'the reply is JSON';
    ok !exists $response->{headers}{'mcp-session-id'}, 'there is no session';
    like $client->raw("POST /mcp HTTP/1.1\r\nHost: x\r\nContent-Type: application/json\r\n"
            . "Transfer-Encoding: chunked\r\n\r\n9\r\n{\"jsonrpc\r\n1f\r\n"
            . "\":\"2.0\",\"id\":0,\"method\":\"ping\"}\r\n0\r\n\r\n")->{body},
        qr/"id":0,"result"/, 'a chunked body, and 0 as an id';
};

subtest 'limits' => sub {
    my $response = $client->raw("POST /mcp HTTP/1.1\r\nHost: x\r\n"
            . "Content-Type: application/json\r\nContent-Length: 100001\r\n\r\n");
    is $response->{status}, 413, 'a declared size is refused before the body comes';
    like $response->{json}{error}{message}, qr/100000 bytes/, '... with the limit';
    is $client->raw("POST /mcp HTTP/1.1\r\nHost: x\r\nContent-Type: application/json\r\n"
            . "Transfer-Encoding: chunked\r\n\r\n186a1\r\n" . ' ' x 100_001 . "\r\n")->{status},
        413, 'so is an undeclared one';
    my $ping = to_json(message('ping'));
    is post($ping . ' ' x (100_000 - length $ping))->{status}, 200, 'the limit itself passes';
    like post('[' x 257 . ']' x 257)->{json}{error}{message}, qr/more than 256 levels/, 'nesting';
    is scalar @{ post([(message('ping')) x 64])->{json} }, 64, 'a batch of 64';
    like post([(message('ping')) x 65])->{json}{error}{message}, qr/at most 64/, 'a batch of 65';
    is $client->search('a ' x 2048)->{total}, 1, 'a query of 4096 bytes';
    like $client->search('a' x 4097)->{message}, qr/longer than 4096/, 'a longer one';
    like $client->search('a', tags => [1 .. 65])->{message}, qr/array of strings/, 'tags of numbers';
    like $client->search('a', tags => [('t') x 65])->{message}, qr/at most 64/, '65 tags';
};

subtest 'envelope' => sub {
    refused post($_), 400, -32_700, undef, 'not JSON' for '', '{', "\"\xff\"", '{} {}';
    refused post($_), 400, -32_600, undef, 'not an object' for '1', '"x"', 'null', '[]';
    refused post({ id => 7, method => 'ping' }), 400, -32_600, 7, 'no jsonrpc';
    refused post(message(1)), 400, -32_600, 7, 'method is a number';
    refused post({ jsonrpc => '2.0', id => 7 }), 400, -32_600, 7, 'no method';
    refused post(message('ping', params => [])), 400, -32_600, 7, 'params is an array';
    refused post(message('ping', id => $_)), 400, -32_600, undef, 'a bad id' for undef, 1.5, {}, \1;
    is post(message('ping', id => '7'))->{body}, '{"jsonrpc":"2.0","id":"7","result":{}}', 'a string id';
    like post('{"jsonrpc":"2.0","id":18446744073709551616,"method":"ping"}')->{body},
        qr/"id":18446744073709551616,/, 'a huge id';
    for my $quiet ({ jsonrpc => '2.0', method => 'notifications/initialized' },
        { jsonrpc => '2.0', id => 1, result => {} }, { jsonrpc => '2.0', id => 1, error => {} })
    {
        for my $version ($MODERN, $LEGACY[0]) {
            my $response = post($quiet, 'MCP-Protocol-Version' => $version);
            is "$response->{status} [$response->{body}]", '202 []', 'nothing to answer';
        }
    }
};

subtest 'legacy' => sub {
    my %agreed = ((map { $_ => $_ } @LEGACY), '2024-11-05' => $LEGACY[0], $MODERN => $LEGACY[0]);
    for my $asked (sort keys %agreed) {
        is_deeply post(message('initialize', params => { protocolVersion => $asked }))->{json}{result},
            { protocolVersion => $agreed{$asked}, capabilities => { tools => {} },
                serverInfo => { name => 'sezzlee', version => '0.2.0' }, instructions => 'Say "please".' },
            "initialize $asked";
    }
    is post(message('initialize'), 'MCP-Protocol-Version' => '1999')->{status}, 200,
        'initialize ignores the header';
    refused post(message('ping'), 'MCP-Protocol-Version' => '1999'), 400, -32_022, 7, 'others do not';
    refused post(message('resources/list')), 200, -32_601, 7, 'an unknown method';
    refused post(message('tools/call', params => $_)), 200, -32_602, 7, 'a bad call'
        for { name => 'nope' }, { name => 'get_a' }, { name => 'read_result' }, { name => 1 }, {},
        { name => 'search_tools', arguments => [] };
    refused post(message('tools/list', params => { cursor => 'x' })), 200, -32_602, 7, 'a cursor';
    my $result = post(message('tools/list', params => { _meta => { progressToken => 1 } }))->{json}{result};
    is_deeply [keys %{$result}], ['tools'], 'no modern members';
    is_deeply [map { $_->{name} } @{ $result->{tools} }],
        [qw(search_tools load_tool invoke_tool invoke_readonly)], 'tools';
    is scalar keys %{ $_->{annotations} }, 4, "$_->{name} has every hint" for @{ $result->{tools} };
};

subtest 'batches' => sub {
    my $note = { jsonrpc => '2.0', method => 'notifications/initialized' };
    my $call = message('tools/call', params => { name => 'invoke_tool', arguments => { name => 'get_a' } });
    my $response = post([$call, $note, 5, { %{$call}, id => 8 }], 'MCP-Protocol-Version' => '2025-03-26');
    is $response->{status}, 200, 'status';
    is_deeply [map { $_->{error}{code} // from_json($_->{result}{content}[0]{text})->{body} }
            @{ $response->{json} }], ['hello', -32_600, 'hello'], 'one reply for each request';
    is post([$note])->{status}, 202, 'no replies';
    refused post([message('ping')], 'MCP-Protocol-Version' => $_), 400, -32_600, undef, "in $_"
        for $MODERN, @LEGACY[0, 1];
    refused post([$_]), 400, -32_600, undef, "with $_->{method}"
        for message('initialize'), message('tools/list', params => { _meta => \%META });
};

subtest 'modern' => sub {
    my %common = (resultType => 'complete', ttlMs => 60_000, cacheScope => 'private',
        _meta => { 'io.modelcontextprotocol/serverInfo' => { name => 'sezzlee', version => '0.2.0' } });
    is_deeply modern('server/discover')->{json}{result}, { %common, supportedVersions => [$MODERN, @LEGACY],
        capabilities => { tools => {} }, instructions => 'Say "please".' }, 'server/discover';
    my $list = modern('tools/list')->{json}{result};
    is scalar @{ delete $list->{tools} }, 4, 'tools/list';
    is_deeply $list, \%common, '... and its fields';

    refused post(message('server/discover')), 400, -32_602, 7, 'no _meta';
    refused modern('tools/list', { _meta => { $VERSION_KEY => $MODERN } }), 400, -32_602, 7, 'no capabilities';
    refused modern('tools/list', {}, 'MCP-Protocol-Version' => $_), 400, -32_020, 7, 'the version header'
        for undef, $LEGACY[0];
    my $future = modern('tools/list', { _meta => { %META, $VERSION_KEY => '2099-01-01' } },
        'MCP-Protocol-Version' => '2099-01-01');
    refused $future, 400, -32_022, 7, 'another version';
    is_deeply $future->{json}{error}{data}, { supported => [$MODERN, @LEGACY], requested => '2099-01-01' }, '... with data';
    refused modern('tools/list', {}, 'Mcp-Method' => $_), 400, -32_020, 7, 'Mcp-Method' for undef, 'Tools/List';
    my $search = { name => 'search_tools' };
    refused modern('tools/call', $search, 'Mcp-Name' => $_), 400, -32_020, 7, 'Mcp-Name'
        for undef, 'load_tool', '=?base64?!!!!?=', '=?base64?c2VhcmNoX3Rvb2x?=';
    refused modern('tools/call', { name => "\x{e9}" }, 'Mcp-Name' => "\xc3\xa9"), 400, -32_020, 7, 'raw bytes';
    is modern('tools/call', $search, 'Mcp-Name' => $_)->{json}{result}{resultType}, 'complete', "Mcp-Name: $_"
        for ' search_tools ', '=?base64?' . encode_base64('search_tools', '') . '?=';
    refused modern($_), 404, -32_601, 7, $_ for qw(ping initialize subscriptions/listen);
};

subtest 'meta-tool arguments' => sub {
    my $error = sub ($tool, $arguments) {
        my $result = $client->call($tool, $arguments);
        return $result->{is_error} ? $result->{answer}{error} : 'none';
    };
    is $error->(search_tools => $_), 'none', 'accepted: ' . to_json($_)
        for {}, { query => undef }, { limit => '5' }, { limit => -3 }, { limit => 9_999_999_999 }, { tags => '["a"]' };
    is $error->(search_tools => { limit => \'5.0' }), 'none', 'accepted: a limit of 5.0';
    is $error->(search_tools => $_), 'invalid_type', 'refused: ' . to_json($_)
        for { query => 1 }, { limit => 1.5 }, { tags => 'a' }, { detail => 'all' };
    is $error->(load_tool => {}), 'invalid_type', 'no name';
    is $error->(invoke_tool => { name => 'get_a', arguments => $_ }), 'none', 'arguments: ' . to_json([$_])
        for undef, {}, '{}';
    is $error->(invoke_tool => { name => 'get_a', arguments => $_ }), 'invalid_type', 'arguments: ' . to_json([$_])
        for [], '[]', '"{}"', '{';
    is $client->call($_ => { name => 'nope' })->{text},
        q({"error":"unknown_tool","message":"No operation named 'nope'. Use search_tools to find the exact name.",)
        . q("retryable":false}), "$_ of an unknown tool" for qw(load_tool invoke_tool);

    my $version = $client->load('get_a')->{version};
    is $error->(invoke_tool => { name => 'get_a', version => $version }), 'none', 'the loaded version';
    is $error->(invoke_tool => { name => 'get_a', version => "x$version" }), 'tool_changed', 'another';
    is_deeply $client->search('a', detail => 'schema')->{results}, [$client->load('get_a')], 'detail schema';
};

subtest 'what clients add or leave empty' => sub {
    my $server = Sezzlee::Httpd->start(files => { 'htdocs/a.txt' => 'hello' }, config => <<~'CONF');
        <Location /mcp>
            SetHandler sezzlee
            SezzleeTool find GET /a.txt?state={state} "Find things"
            SezzleeTool drop DELETE /a.txt "Drop things"
        </Location>
        CONF
    my $agent = $server->client;
    my $answer = sub ($tool, %given) { return $agent->call($tool => \%given)->{answer} };

    is $answer->(search_tools => query => 'find', toolCallId => 'c1', limit => '', tags => '')->{results}[0]{name},
        'find', 'a search';
    like $answer->(search_tools => $_ => 'find')->{message}, qr/Call it 'query'/, "a near miss: $_" for qw(q Query);
    is $answer->(invoke_tool => name => 'find', %{$_})->{body}, 'hello', 'ignored: ' . to_json($_)
        for { sessionId => 's' }, { arguments => '', select => '', version => '' }, { context => { user => 1 } },
        { arguments => { state => 'open' }, state => 'of the client' };
    like $answer->(invoke_tool => name => 'find', %{$_})->{message}, qr/inside 'arguments'/,
        'misplaced: ' . to_json($_)
        for { state => 'open' }, { arguments => {}, state => 'open' }, { params => { state => 'open' } },
        { arguments => {}, query => { state => 'open' } }, { args => '{"state":"open"}' };

    is $answer->(invoke_readonly => name => 'find')->{body}, 'hello', 'invoke_readonly reads';
    is $answer->(invoke_readonly => name => 'drop')->{error}, 'not_read_only', '... and only reads';
    is scalar $server->access_log(qr/ find -/, 5), 5, 'no refused call was sent';
    is_deeply [$server->access_log(qr/DELETE/)], [], '... nor the write';
};

done_testing;
