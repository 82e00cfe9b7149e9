# What goes wrong easily when a request runs on a connection made in process.
# The parity_*.t tables cover TLS under HTTP/2, mod_remoteip, virtual hosts and
# a backend's reset.
use v5.36;

use List::Util qw(uniq);
use Sezzlee::Backend ();
use Sezzlee::Fixtures qw(basic_auth endpoint htpasswd tool_call);
use Sezzlee::Httpd ();
use Sezzlee::Parity qw(each_mpm);
use Sezzlee::Util qw(from_json read_file to_json);
use Test::More;
use Time::HiRes ();

sub cut_short ($framing, $bytes) {
    return sub ($, $socket) {
        print {$socket} "HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\n$framing\r\n\r\n$bytes";
        return;
    };
}

sub start_site ($mpm, $backend) {
    return Sezzlee::Httpd->start(
        mpm => $mpm,
        ports => ['impatient'],
        modules => [qw(auth_basic authn_file deflate mime proxy proxy_http reqtimeout rewrite status)],
        define => { BACKEND => $backend->url },
        files => { users => htpasswd('alice'), 'htdocs/a.txt' => 'again ' x 500,
            'openapi.yaml' => <<~'YAML' },
            openapi: 3.1.0
            info: {title: Traps, version: "1"}
            paths:
              /api/note:
                get:
                  operationId: note
                  parameters: [{name: X-Note, in: header, schema: {type: string}}]
            YAML
        expect => [qr/AH0111[04]|AH00898|AH10293|led to the MCP endpoint/],
        config => <<~'CONF');
        CustomLog logs/bytes.log "%U %O"
        <VirtualHost *:${PORT_impatient}>
            RequestReadTimeout header=1 body=1
        </VirtualHost>
        LimitRequestLine 1000
        LimitRequestFieldSize 1000
        ProxyPass /api/ ${BACKEND}/
        ProxyPass /loop http://127.0.0.1:${PORT}/mcp
        RewriteEngine On
        RewriteRule ^/passed-through$ /mcp [PT]
        <Location /a.txt>
            SetOutputFilter DEFLATE
            AuthType Basic
            AuthName site
            AuthUserFile users
            Require valid-user
        </Location>
        <Location /error-document>
            ErrorDocument 404 /mcp
        </Location>
        <Location /server-status>
            SetHandler server-status
        </Location>
        <Location /mcp>
            SetHandler sezzlee
            SezzleeOpenAPI openapi.yaml
            SezzleeTool file GET /a.txt "A file"
            SezzleeTool status GET /server-status "The scoreboard"
            SezzleeTool get GET /api/{name}?q={q} "A backend route"
            SezzleeTool put PUT /api/order "A backend route with a body"
            SezzleeTool spaced GET "/api/a b" "A space in the template"
            SezzleeTool post POST /{name} "Any route"
            SezzleeTool escaped PUT /%6dcp "The endpoint, spelled otherwise"
        </Location>
        CONF
}

sub logging ($httpd, $client, $) {
    $client->invoke('file');
    is_deeply [map { s/ \d+ - -\z//r } $httpd->access_log(qr/^/, 2)],
        ['127.0.0.1 alice "GET /a.txt HTTP/1.1" 200 3000 file -',
            '127.0.0.1 - "POST /mcp HTTP/1.1" 200'],
        "a call has its own line, with user and tool, before the endpoint's";
    my ($sent) = read_file($httpd->path('logs/bytes.log')) =~ m{^/a.txt (\d+)}m;
    cmp_ok $sent, '>', 3000, '%O counts its head and body';
    my $status = $client->invoke('status')->{body};
    like $status, qr{POST /mcp HTTP}, 'while a call runs, mod_status shows the request that carries it';
    unlike $status, qr{GET /server-status}, '... and not the call in its place';
    return;
}

sub message_headers ($, $client, $) {
    my $answer = $client->invoke(file => {}, headers => { Range => 'bytes=0-1',
        'Accept-Encoding' => 'gzip', 'If-None-Match' => '*' });
    is_deeply [@{$answer}{qw(status body)}], [200, 'again ' x 500],
        "the MCP message's Range, Accept-Encoding and conditions stay behind";

    my $seen = $client->invoke(get => { name => 'echo' }, headers => {
        Expect => '100-continue', TE => 'trailers', Connection => 'TE, X-Hop',
        'X-Hop' => 1, 'X-Kept' => 1 })->{body}{headers};
    is_deeply [grep { /\A(?:content-|expect|te\z|x-hop|x-kept|mcp-)/ } keys %{$seen}],
        ['x-kept'], 'so do its framing and hop-by-hop headers';

    is $client->invoke(put => { body => { n => 1 } })->{body}{body}, '{"n":1}',
        'a body arrives once';
    return;
}

sub serialising ($, $client, $) {
    my $text = "a HTTP/1.1\r\nX-Added: 1\r\n";
    is $client->invoke(get => { name => "a\r\nX-Added 1" })->{body}{path}, '/a%0D%0AX-Added%201',
        'a line break in a path travels encoded';
    is $client->invoke(get => { name => 'echo', q => $text })->{body}{query},
        'q=a%20HTTP%2F1.1%0D%0AX-Added%3A%201%0D%0A', '... and one in a query';
    is $client->invoke(note => { 'X-Note' => $text })->{error}, 'header_injection',
        'a line break in a header is refused';
    is $client->invoke('spaced')->{body}{target}, '/a%20b', "a template's space is encoded";

    my $long = 'x' x 2000;
    is $client->invoke(note => { 'X-Note' => $long })->{status},
        $client->get('/api/note', headers => { 'X-Note' => $long })->{status},
        'LimitRequestFieldSize holds';
    is $client->invoke(get => { name => $long })->{status}, 414, 'LimitRequestLine holds';
    return;
}

sub backend_faults ($httpd, $client, $) {
    for my $name (qw(cut-length cut-chunks)) {
        ok !$client->get("/api/$name")->{complete}, "$name: a direct client sees the cut";
        is $client->invoke(get => { name => $name })->{error}, 'backend_unavailable',
            "$name: a call is an error";
    }
    is $client->invoke(get => { name => 'hints' })->{body}, 'after the hints',
        'an interim response is skipped';
    is $client->with(port => $httpd->port('impatient'))->invoke(get => { name => 'slow' })->{body},
        'late', 'mod_reqtimeout does not end a slow call';
    return;
}

sub backend_connections ($, $client, $backend) {
    my $before = () = $backend->requests;
    $client->invoke(put => { body => { n => $_ } }) for 1 .. 200;
    my @requests = $backend->requests;
    splice @requests, 0, $before;
    is scalar @requests, 200, 'each call is sent once';
    is scalar(uniq map { $_->{connection} } @requests), 1, 'on a pooled connection';
    return;
}

sub recursion ($, $client, $) {
    my $ping = { jsonrpc => '2.0', id => 1, method => 'ping' };
    is $client->request(POST => '/passed-through', json => $ping)->{status}, 200,
        'a rewrite leads a direct request to the endpoint';
    is $client->invoke(post => { name => $_, body => $ping })->{status}, 508,
        "a call to /$_ does not enter it" for qw(mcp passed-through loop);
    is $client->invoke(escaped => { body => $ping })->{status}, 508, 'nor one to /%6dcp';
    is $client->invoke(post => { name => 'error-document', body => $ping })->{status}, 404,
        'nor its ErrorDocument';
    is $client->invoke(post => { name => 'x/../mcp', body => $ping })->{error},
        'invalid_path_type', 'nor a dot segment';
    return;
}

sub virtual_hosts ($mpm) {
    my $host = sub ($name, @lines) {
        return join "\n", '<VirtualHost *:${PORT}>', "ServerName $name.test", "DocumentRoot $name", @lines, "</VirtualHost>\n";
    };
    my $httpd = Sezzlee::Httpd->start(
        mpm    => $mpm,
        files  => { map { ("$_/name" => $_) } qw(first second third) },
        expect => [qr/SZ0153/],
        config => $host->('first')
            . $host->('second', endpoint('/mcp', 'SezzleeTool name GET /name "Its name"'))
            . $host->('third', 'ServerPath /third', endpoint('/third/mcp', 'SezzleeTool name GET /name "Its name"')));
    my $body = to_json(tool_call(1, invoke_tool => name => 'name'));
    my $call = sub ($line, @headers) {
        my $response = $httpd->client->raw(join "\r\n", $line, @headers, 'Content-Type: application/json',
            'Content-Length: ' . length $body, '', $body);
        return from_json($response->{json}{result}{content}[0]{text});
    };
    is $call->('POST http://second.test/mcp HTTP/1.0')->{body}, 'second', 'a host that only the request line names';
    is $call->('POST http://second.test/mcp HTTP/1.1', 'Host: first.test')->{body}, 'second', '... or names against Host';
    is $call->('POST /third/mcp HTTP/1.0')->{status}, 421, 'a call that would reach another host is refused';
    return;
}

each_mpm sub ($mpm) {
    my $backend = Sezzlee::Backend->start(
        '/cut-length' => cut_short('Content-Length: 100', 'half'),
        '/cut-chunks' => cut_short('Transfer-Encoding: chunked', "4\r\nhalf\r\n"),
        '/hints' => sub ($, $socket) {
            print {$socket} "HTTP/1.1 103 Early Hints\r\nLink: </a.css>\r\n\r\n";
            return [200, { 'Content-Type' => 'text/plain' }, 'after the hints'];
        },
        '/slow' => sub (@) {
            Time::HiRes::sleep(1.2);
            return [200, { 'Content-Type' => 'text/plain' }, 'late'];
        },
    );
    my $httpd = start_site($mpm, $backend);
    my $client = $httpd->client(headers => { basic_auth('alice') });
    $_->($httpd, $client, $backend) for \&logging, \&message_headers, \&serialising,
        \&backend_faults, \&backend_connections, \&recursion;
    virtual_hosts($mpm);
};

done_testing;
