# Reaching the endpoint on real sites, and who may not.
use v5.36;

use Sezzlee::Backend ();
use Sezzlee::Fixtures qw(basic_auth endpoint htpasswd tool_call);
use Sezzlee::Httpd ();
use Sezzlee::Util qw(to_json);
use Test::More;

my $backend = Sezzlee::Backend->start('/fail' => [500, {}, 'stack']);
my @PROXY = qw(proxy proxy_http);
my $ECHO = 'SezzleeTool echo GET /echo "Echo"';

subtest 'a catch-all does not take the endpoint' => sub {
    my $rewrite = "RewriteEngine On\nRewriteCond %{REQUEST_FILENAME} !-f\nRewriteRule ^ /index.txt";
    my %sites = (
        'ProxyPass'            => 'ProxyPass / ${BACKEND}/',
        'ProxyPassMatch'       => 'ProxyPassMatch ^/(.*) ${BACKEND}/$1',
        'ProxyPass, servlet'   => 'ProxyPass / ${BACKEND}/ mapping=servlet',
        'ProxyPass, Location'  => "<Location />\nProxyPass \${BACKEND}/\n</Location>",
        'RewriteRule [P]'      => "RewriteEngine On\nRewriteRule (.*) \${BACKEND}\$1 [P]",
        'RewriteRule'          => "$rewrite [L]",
        'RewriteRule [PT]'     => "$rewrite?x=1 [PT]",
        'Directory rewrite'    => "<Directory \${ROOT}/htdocs>\n$rewrite [L]\n</Directory>",
        'Location rewrite'     => "<Location />\n$rewrite [L]\n</Location>",
        'FallbackResource'     => 'FallbackResource /index.txt',
        'a closed file system' => "<Directory />\nRequire all denied\n</Directory>",
    );
    for my $site (sort keys %sites) {
        my $httpd = Sezzlee::Httpd->start(modules => [@PROXY, qw(rewrite dir)],
            define => { BACKEND => $backend->url }, files => { 'htdocs/index.txt' => 'front' },
            config => "$sites{$site}\n" . endpoint('/mcp', $ECHO));
        is $httpd->client(endpoint => $_)->rpc('tools/list')->{json}{result}{resultType}, 'complete', "$site: $_"
            for '/mcp', '/mcp/';
    }
};

my $httpd = Sezzlee::Httpd->start(
    modules => [@PROXY, qw(rewrite auth_basic authn_file)],
    define  => { BACKEND => $backend->url },
    files   => { users => htpasswd('alice'), 'htdocs/own/.htaccess' => "SetHandler sezzlee-status\n" },
    expect  => [qr/SZ0111/, qr/must stand directly in a <Location>/],
    config  => <<~'CONF' . endpoint('/slash/', $ECHO, 'Require valid-user') . endpoint('/gone', $ECHO) . endpoint('/off', $ECHO));
    CustomLog logs/access.log "reference %L %{sezzlee-tool}n"
    ProxyPass /echo ${BACKEND}/echo
    ProxyPass /fail ${BACKEND}/fail
    <Directory ${ROOT}/htdocs>
        AllowOverride All
    </Directory>
    <Location />
        AuthType Basic
        AuthName test
        AuthUserFile ${ROOT}/users
        Require all granted
    </Location>
    <Location /echo>
        Require valid-user
    </Location>
    <Location /mcp>
        SetHandler sezzlee
        SezzleeTool echo GET /echo?text={text} "Echo"
        SezzleeTool fail GET /fail?text={text} "Fail"
        SezzleeTool post_to POST /{path} "Post anywhere"
        SezzleeAllowOrigin https://App.example:443
        Require valid-user
    </Location>
    <VirtualHost *>
        RewriteEngine On
        RewriteRule ^/v1/agents$ /mcp [PT]
        RewriteRule ^/gone - [F]
        <Location /off>
            SetHandler None
        </Location>
    </VirtualHost>
    <VirtualHost *>
        ServerName other.example
        <Location /mcp>
            SetHandler sezzlee
            SezzleeTool other GET /other "Other"
        </Location>
    </VirtualHost>
    CONF
my $anonymous = $httpd->client;
my $alice = $httpd->client(headers => { basic_auth('alice') });

sub status_of ($client, %options) { return $client->with(%options)->rpc('tools/list')->{status} }

subtest 'the site keeps its say' => sub {
    is status_of($anonymous, endpoint => $_), 401, "$_ needs a login"
        for qw(/mcp /mcp/ /%6dcp //mcp /x/../mcp /v1/agents /slash /slash/);
    is status_of($alice, endpoint => $_), 200, "$_ answers" for qw(/%6dcp /mcp?x=1 /v1/agents /slash /slash/);
    is $alice->with(endpoint => '/v1/agents')->invoke('echo')->{status}, 200, 'a call after a rewrite';
    is status_of($alice, endpoint => $_), 404, "$_ is no endpoint" for qw(/mcp/more /mcpx /off);
    is status_of($alice, endpoint => '/gone'), 403, 'a [F] rule holds';
    is $alice->get('/own/')->{status}, 500, '.htaccess cannot set the handlers';
    is_deeply [keys %{ $alice->with(host => 'other.example')->visible }], ['other'], 'a virtual host has its own';
    my $body = to_json(tool_call(1, invoke_tool => name => 'echo'));
    like $anonymous->raw(join "\r\n", 'POST /mcp HTTP/1.0', join(': ', basic_auth('alice')),
        'Content-Type: application/json', 'Content-Length: ' . length $body, '', $body)->{body},
        qr/\\"status\\":200/, 'HTTP/1.0 with no Host';
};

subtest 'origins' => sub {
    my $port = $httpd->port;
    my $from = sub ($origin, $host = "127.0.0.1:$port") {
        return $alice->with(host => $host)->rpc('tools/list', {}, headers => { Origin => $origin });
    };
    is $from->($_)->{status}, 403, "$_ is refused"
        for 'https://evil.example', 'null', 'http://app.example', 'https://app.example.evil.example', 'http://127.0.0.1:1';
    is $from->("http://evil.example:$port", "evil.example:$port")->{status}, 403, 'DNS rebinding';
    is $from->("http://$_", $_)->{status}, 200, "the site's own origin, $_"
        for "127.0.0.1:$port", "localhost:$port", "[::1]:$port", 'other.example';
    is status_of($alice, host => 'behind-a-proxy.internal'), 200, 'any Host with no Origin';
    is $anonymous->rpc('tools/list', {}, headers => { Origin => 'null' })->{status}, 403, 'before authentication';

    my %app = (Origin => 'https://app.example');
    is $from->($app{Origin})->{headers}{'access-control-allow-origin'}, $app{Origin}, 'an allowed origin';
    my $challenge = $anonymous->rpc('tools/list', {}, headers => \%app);
    is_deeply [$challenge->{status}, @{ $challenge->{headers} }{qw(access-control-allow-origin access-control-expose-headers)}],
        [401, $app{Origin}, 'WWW-Authenticate'], 'CORS on a 401';
    my $preflight = $anonymous->request(OPTIONS => '/mcp',
        headers => { %app, 'Access-Control-Request-Headers' => 'x-api-key' });
    is $preflight->{status}, 204, 'a preflight needs no login';
    is $preflight->{headers}{'access-control-allow-headers'},
        'Authorization, Content-Type, MCP-Protocol-Version, Mcp-Method, Mcp-Name, x-api-key', '... and allows the headers';
};

is $alice->invoke(post_to => { path => 'slash', body => tool_call(1, 'search_tools') })->{status}, 508,
    'no call enters another endpoint';

subtest 'logs' => sub {
    my $reference = $alice->invoke('fail')->{reference};
    is scalar $httpd->access_log(qr/^reference \Q$reference\E fail$/, 1), 1, 'a reference finds its line';

    my $forgery = "secret-value\n[Mon] [core:error] forged";
    $alice->invoke($_ => { text => $forgery }) for qw(echo fail);
    $alice->invoke(echo => { $forgery => $forgery });
    $alice->invoke($forgery, { $forgery => 1 });
    $alice->search($forgery);
    $alice->rpc($forgery =~ s/\n//r);
    is scalar $httpd->access_log(qr{ alice "GET /echo[?]text=\S+ HTTP/1.1" 200 \d+ echo -$}, 1), 1,
        'a call has its own line, with the user and the tool';
    is scalar $httpd->access_log(qr/^\[Mon/), 0, 'no line is forged';
    my (undef, $credential) = basic_auth('alice');
    unlike $httpd->error_log, qr/secret-value|alice-password|\Q$credential\E/, 'the error log has no value or credential';
};

done_testing;
