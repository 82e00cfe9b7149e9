# A call takes over its endpoint's login only where the route would have checked
# the same credential in the same way.
use v5.36;

use Digest::MD5 qw(md5_hex);
use Sezzlee::Backend ();
use Sezzlee::Fixtures qw(basic_auth endpoint htpasswd test_module tool_call);
use Sezzlee::Httpd ();
use Sezzlee::Kerberos ();
use Sezzlee::Lua qw(runs_lua_blocks);
use Sezzlee::Util qw(from_json run_or_die to_json);
use Test::More;

my $backend = Sezzlee::Backend->start;

sub tools (@names) { return map {qq{SezzleeTool $_ GET /$_/a "A route"}} @names }

sub section ($path, @lines) { return join "\n", "<Location $path>", @lines, "</Location>\n" }

sub call_with_curl ($httpd, $tool, @curl) {
    my $reply = run_or_die(@curl, qw(-q -s -4 --noproxy *), '-H', 'Content-Type: application/json',
        '-d', to_json(tool_call(1, invoke_tool => name => $tool)), 'http://localhost:' . $httpd->port . '/mcp');
    return from_json(from_json($reply)->{result}{content}[0]{text});
}

subtest Kerberos => sub {
    my $kdc = Sezzlee::Kerberos->start(qw(alice bob));
    my $httpd = Sezzlee::Httpd->new(
        modules => [qw(auth_gssapi headers proxy proxy_http)],
        define  => { BACKEND => $backend->url, KEYTAB => $kdc->keytab },
        expect  => [qr/AH01631/],
        config  => endpoint('/mcp', tools(qw(open admin))) . <<~'CONF');
        ProxyPass / ${BACKEND}/
        RequestHeader set X-Principal %{GSS_NAME}e
        <Location />
            AuthType GSSAPI
            AuthName site
            GssapiCredStore keytab:${KEYTAB}
            Require valid-user
        </Location>
        <Location /admin>
            Require user alice@EXAMPLE.TEST
        </Location>
        CONF
    $httpd->{env} = { KRB5_CONFIG => $kdc->config, KRB5RCACHEDIR => $httpd->path('tmp') };
    $httpd->start;
    my $call = sub ($user, $tool) { call_with_curl($httpd, $tool, $kdc->as($user), qw(curl --negotiate -u :)) };

    is $call->(bob => 'open')->{body}{headers}{'x-principal'}, 'bob@EXAMPLE.TEST',
        'a ticket that works once serves the call, with the variables of its login';
    is $call->(alice => 'admin')->{status}, 200, "the route's rule admits one user";
    is $call->(bob => 'admin')->{error}, 'forbidden', '... and refuses another';
    is scalar $httpd->access_log(qr{alice\@EXAMPLE.TEST "GET /admin/a}, 1), 1, 'the log names the user';
};

subtest Digest => sub {
    my @digest = ('AuthType Digest', 'AuthName site', 'AuthUserFile users');
    my $users = sub ($password) { join '', map { "$_:site:" . md5_hex("$_:site:$password") . "\n" } qw(alice bob) };
    my $httpd = Sezzlee::Httpd->start(
        modules => [qw(auth_digest authn_file)],
        files   => { users => $users->('secret'), others => $users->('other'),
            'htdocs/local/.htaccess' => join("\n", @digest, 'Require user alice'),
            map { ("htdocs/$_/a" => $_) } qw(same other local) },
        expect  => [qr/AH01631|AH0178[56]/],
        config  => endpoint('/mcp', @digest, 'Require valid-user', tools(qw(same other local)))
            . section('/same', reverse(@digest), 'Require user alice')
            . section('/other', @digest, 'AuthUserFile others', 'Require valid-user')
            . "<Directory />\nAllowOverride AuthConfig\n</Directory>\n");
    my $call = sub ($user, $tool) { call_with_curl($httpd, $tool, qw(curl --digest -u), "$user:secret") };

    is $call->(alice => 'same')->{body}, 'same', 'the same lines in another section and order';
    is $call->(alice => 'local')->{body}, 'local', '... or in a .htaccess file';
    is $call->(bob => $_)->{error}, 'forbidden', "$_: its Require still holds" for qw(same local);
    ok $call->(alice => 'other')->{error}, 'another user file is not passed by';
};

subtest 'a one-time password' => sub {
    my @once = ('AuthType Basic', 'AuthName site', 'AuthBasicProvider once', 'Require valid-user');
    my $httpd = Sezzlee::Httpd->start(
        modules => [qw(auth_basic headers proxy proxy_http), test_module('once')],
        define  => { BACKEND => $backend->url },
        expect  => [qr/AH01617/],
        config  => "ProxyPass / \${BACKEND}/\nRequestHeader set X-Name %{AUTHENTICATE_NAME}e\n"
            . section('/', @once) . endpoint('/mcp', tools('open')));
    my $client = $httpd->client(headers => { basic_auth(alice => 'once-1') });
    my $replies = $client->request(POST => '/mcp', json => [map { tool_call($_, invoke_tool => name => 'open') } 1, 2]);

    is_deeply [map { from_json($_->{result}{content}[0]{text})->{body}{headers}{'x-name'} } @{ $replies->{json} }],
        [qw(alice alice)], 'it serves every call of its request';
    is $client->rpc('tools/list')->{status}, 401, '... and no other request';
};

subtest bcrypt => sub {
    my @basic = ('AuthType Basic', 'AuthName site', 'AuthUserFile users', 'Require valid-user');
    my $other = 'AuthUserFile others';
    my @refusing = qw(location directory files condition limit htaccess nested provider header);
    my $httpd = Sezzlee::Httpd->start(
        modules => [qw(auth_basic authn_anon authn_file headers)],
        files   => {
            users => run_or_die(qw(htpasswd -nbB alice alice-password)), others => htpasswd('alice:other'),
            'htdocs/htaccess/.htaccess' => "$other\n",
            'htdocs/nested/.htaccess'   => "<Files a>\n$other\n</Files>\n",
            map { ("htdocs/$_/a" => $_) } 'same', @refusing },
        expect => [qr/AH0161[478]/],
        config => endpoint('/mcp', @basic, tools('same', @refusing)) . <<~"CONF");
        <Directory \${ROOT}/htdocs>
            AllowOverride AuthConfig
            @{[ join "\n", @basic ]}
        </Directory>
        <Location /location>
            $other
        </Location>
        <Directory \${ROOT}/htdocs/directory>
            $other
        </Directory>
        <Directory \${ROOT}/htdocs/files>
            <Files a>
                $other
            </Files>
        </Directory>
        <If "%{REQUEST_URI} =~ m#^/condition#">
            $other
        </If>
        <Location /limit>
            <Limit GET>
                $other
            </Limit>
        </Location>
        <Location /provider>
            AuthBasicProvider anon
        </Location>
        <Directory \${ROOT}/htdocs/header>
            RequestHeader unset Authorization early
        </Directory>
        CONF
    my $client = $httpd->client(headers => { basic_auth('alice') });

    is $client->invoke($_)->{status}, $client->get("/$_/a")->{status}, "$_: a call fares as a direct request" for @refusing;

    # The user file is emptied between the two places where it could be read.
    my $body = to_json(tool_call(1, invoke_tool => name => 'same'));
    my $socket = $client->with->connection;
    print {$socket} join "\r\n", 'POST /mcp HTTP/1.1', 'Host: localhost', 'Content-Type: application/json',
        join(': ', basic_auth('alice')), 'Expect: 100-continue', 'Connection: close', 'Content-Length: ' . length $body, '', '';
    like scalar readline $socket, qr/ 100 /, 'the endpoint has checked the password';
    $httpd->put(users => '');
    print {$socket} $body;
    like do { local $/ = undef; readline $socket }, qr/\\"body\\":\\"same/, '... and the call does not check it again';
};

subtest 'the same lines, which decide by the URL' => sub {
    my @basic = ('AuthType Basic', 'AuthName site', 'AuthUserFile users', 'Require valid-user');
    my $lua = "function check(r) return r.uri == '/mcp' and apache2.DECLINED or 401 end";
    my %sites = (
        'a realm that is an expression' => section('/', 'AuthType Digest', 'AuthName %{REQUEST_URI}',
            'AuthUserFile realms', 'Require valid-user'),
        'a Lua hook for the whole server' => "LuaHookCheckUserID \${ROOT}/check.lua check\n" . section('/', @basic),
        'a Lua hook in a block' => section('/', @basic, '<LuaHookCheckUserID check>', $lua, '</LuaHookCheckUserID>'),
    );
    for my $name (sort keys %sites) {
        my $httpd = Sezzlee::Httpd->start(modules => [qw(lua auth_basic auth_digest authn_file)], expect => [qr/AH01/],
            files => { users => htpasswd('alice:secret'), realms => 'alice:/mcp:' . md5_hex('alice:/mcp:secret'),
                'check.lua' => $lua, 'htdocs/other/a' => 'x' },
            config => $sites{$name} . endpoint('/mcp', tools('other')));
        my @curl = (qw(curl -u alice:secret), $name =~ /realm/ ? '--digest' : '--basic');

        if ($name =~ /block/ && !runs_lua_blocks()) {
            is $httpd->client(headers => { basic_auth('alice', 'secret') })->rpc('tools/list')->{status}, 500,
                "$name: closes the endpoint where mod_lua cannot load it";
            next;
        }
        like run_or_die(@curl, qw(-s --noproxy *), $httpd->url('/other/a')), qr/401/, "$name: refuses a request";
        like call_with_curl($httpd, 'other', @curl)->{status}, qr/40[01]/, '... and a call';
    }
};

done_testing;
