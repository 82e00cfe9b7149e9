# RFC 9728 metadata and the challenge. t/interop/oauth.t signs in for real.
use v5.36;

use Sezzlee::Backend;
use Sezzlee::Fixtures qw(bearer endpoint htpasswd key_pair);
use Sezzlee::Httpd;
use Test::More;

my $KEY = key_pair();
my $KNOWN = '/.well-known/oauth-protected-resource';
my $APP = 'https://app.example';
my $POINTER = qq{resource_metadata="https://h.example$KNOWN/mcp", scope="read orders:write"};
my $BASIC = "AuthType Basic\nAuthName site\nAuthUserFile users\nRequire valid-user\n";
my $backend = Sezzlee::Backend->start('*' => [200, { 'Content-Type' => 'text/html' }, 'app']);

sub protected ($more, $path = '/mcp', $resource = 'https://h.example/mcp') {
    return endpoint($path, 'SezzleeTool get_a GET /a "Fetch a"',
        "SezzleeResource $resource https://id.example/ https://id.example/b",
        'SezzleeScopes read orders:write', "SezzleeAllowOrigin $APP", $more);
}

sub site ($config, @modules) {
    return Sezzlee::Httpd->start(config => $config,
        modules => [qw(auth_basic authn_file), @modules],
        files => { users => htpasswd('alice'), 'htdocs/index.html' => 'app' },
        expect => [qr/auth_openidc:|oauth2:|AH01631|AH01630/]);
}

sub challenge ($httpd, %headers) {
    my $response = $httpd->client->rpc('tools/list', {}, headers => \%headers);
    return join ' ', $response->{status}, $response->{headers}{'www-authenticate'} // ();
}

my %sites = (
    'a login everywhere' => ["<Location />\n$BASIC</Location>"],
    'a catch-all ProxyPass' => ['ProxyPass / ' . $backend->url('/'), qw(proxy proxy_http)],
    'a front controller' => ["RewriteEngine On\nRewriteRule ^ /index.html", 'rewrite'],
    'a ban on dot files' => ["<LocationMatch /[.]>\nRequire all denied\n</LocationMatch>"],
);
for my $name (sort keys %sites) {
    my ($config, @modules) = @{ $sites{$name} };
    my $httpd = site("$config\n" . protected($BASIC), @modules);
    is_deeply $httpd->client->get("$KNOWN/mcp")->{json}, {
        resource => 'https://h.example/mcp',
        authorization_servers => ['https://id.example/', 'https://id.example/b'],
        scopes_supported => ['read', 'orders:write'],
        bearer_methods_supported => ['header'],
    }, "metadata despite $name";
    is challenge($httpd), qq{401 Bearer $POINTER, Basic realm="site"}, 'Bearer comes first';
}

subtest 'paths and methods' => sub {
    my $httpd = site(protected($BASIC) . <<~"CONF");
        <VirtualHost *:\${PORT}>\nServerName one.example\n</VirtualHost>
        <VirtualHost *:\${PORT}>
            ServerName two.example
            @{[ protected('', '/inner', 'https://two.example/v2/tools') ]}
        </VirtualHost>
        CONF
    my ($one, $two) = map { $httpd->client(host => "$_.example") } qw(one two);
    my $resource = sub ($client, $path) {
        my $response = $client->get("$KNOWN$path");
        return $response->{json}{resource} // $response->{status};
    };
    is $resource->($one, $_), 'https://h.example/mcp', "'$_' is the only resource"
        for '', '/mcp/', '/mcp?x=1';
    is $resource->($one, $_), 404, "'$_' is none of this host's" for qw(/mcpx /mcp/x x /inner);
    is $resource->($two, $_), 'https://two.example/v2/tools', "$_ behind a proxy that moves it"
        for qw(/v2/tools /inner);
    is $resource->($two, ''), 404, 'two resources leave the bare path alone';
    is $one->request(HEAD => "$KNOWN/mcp")->{status}, 200, 'HEAD';
    is $one->request(POST => "$KNOWN/mcp", body => 'x')->{status}, 405, 'POST';

    my @origin = (headers => { Origin => $APP });
    for my $case ([200, GET => "$KNOWN/mcp"], [204, OPTIONS => "$KNOWN/mcp"], [401, POST => '/mcp']) {
        my ($status, @request) = @{$case};
        my $response = $one->request(@request, @origin);
        is_deeply [$response->{status}, $response->{headers}{'access-control-allow-origin'}],
            [$status, $APP], "CORS on @request";
    }
    is $one->get("$KNOWN/mcp", headers => { Origin => 'https://other.example' })->{status},
        403, 'no other origin';
};

my %verifiers = (
    auth_openidc => ["OIDCOAuthVerifyCertFiles $KEY->{cert}\nOIDCOAuthRemoteUserClaim sub",
        "AuthType oauth20\nRequire claim scope:read"],
    oauth2 => ['', "AuthType oauth2\nOAuth2TokenVerify jwk $KEY->{jwk}\nRequire oauth2_claim scope:read"],
);
my $INVALID = qr/\A401 Bearer (?!.*Bearer |.*insufficient)(?=.*error="invalid_token").*\Q$POINTER\E\z/;
my $TOO_LITTLE = qr/\A403 Bearer (?=.*error="insufficient_scope").*\Q$POINTER\E\z/;

sub token (%claims) {
    return bearer($KEY, sub => 'alice', iss => 'https://id.example', aud => 'https://h.example/mcp',
        scope => 'read', %claims);
}

for my $module (sort keys %verifiers) {
    my ($global, $rules) = @{ $verifiers{$module} };
    for my $setting (qw(On Off)) {
        my $httpd = site("$global\n" . protected("$rules\nAuthzSendForbiddenOnFailure $setting"), $module);
        like challenge($httpd), qr/\A401 Bearer (?:realm="[^"]*", )?\Q$POINTER\E\z/,
            "$module, AuthzSendForbiddenOnFailure $setting: no token, no error";
        like challenge($httpd, bearer(key_pair('forger'), sub => 'alice')), $INVALID, 'a bad token';
        like challenge($httpd, token(scope => 'other')), $TOO_LITTLE, 'too little scope';
        like challenge($httpd, token(aud => 'https://h.example/mcp2')), $INVALID,
            'another audience, though no rule asks';
        like challenge($httpd, token(aud => ['a', 'b'], scope => 'other')), $INVALID, '... with too little scope';
        like challenge($httpd, token(iss => 'https://other.example', scope => 'other')), $INVALID,
            'a refused token of another issuer';
        is challenge($httpd, token()), 200, 'a good token';
        is challenge($httpd, token(aud => ['a', 'https://h.example/mcp/'])), 200, '... with several audiences';
    }
}

subtest 'audiences' => sub {
    my $httpd = site($verifiers{auth_openidc}[0] . "\n" . protected(<<~'CONF'), 'auth_openidc');
        SezzleeResource https://h.example/mcp https://id.example audience=api://shop
        AuthType oauth20
        Require claim aud:api://shop
        CONF
    is challenge($httpd, token(aud => 'api://shop')), 200, 'audience= names another of its own';
    like challenge($httpd, token(aud => undef, scope => 'read orders:write')), $INVALID,
        'a token that is refused for having none';
};

subtest 'an opaque token' => sub {
    my $issuer = Sezzlee::Backend->start('*' => sub ($request, $) {
        my ($audience) = $request->{body} =~ /token=(\w+)/;
        return [200, {}, { active => \1, sub => 'alice', aud => ['x', "https://$audience.example/mcp"] }];
    });
    my $httpd = site(protected('AuthType oauth2' . "\nOAuth2TokenVerify introspect " . $issuer->url('/')
        . "\nRequire valid-user"), 'oauth2');
    is challenge($httpd, Authorization => 'Bearer h'), 200, 'for this resource';
    like challenge($httpd, Authorization => 'Bearer other'), $INVALID, 'for another';
};

subtest 'other refusals' => sub {
    my $httpd = site("ErrorDocument 401 /index.html\n<Location /private>\n$BASIC</Location>\n"
        . protected($BASIC));
    is challenge($httpd), qq{401 Bearer $POINTER, Basic realm="site"}, 'with an ErrorDocument';
    is $httpd->client->get('/private')->{headers}{'www-authenticate'}, 'Basic realm="site"',
        'another route keeps its own challenge';
    is challenge($httpd, Origin => 'https://other.example', bearer($KEY)), 403,
        'a refused origin is not asked for a scope';
};

for my $case (
    ['SezzleeResource /mcp https://id.example', qr/resource '\/mcp' is not an http/],
    ['SezzleeResource https://h.example/mcp/ https://id.example', qr/ends in a slash/],
    ['SezzleeResource https://h.example/mcp#a https://id.example', qr/query or fragment/],
    ['SezzleeResource https://h.example/a"b https://id.example', qr/is not an http/],
    ['SezzleeResource https://h.example/mcp id.example', qr/issuer 'id.example'/],
    ['SezzleeResource https://h.example/mcp audience=a', qr/needs an issuer/],
    ['SezzleeScopes "read write"', qr/'read write' is not a scope/],
    ['SezzleeScopes offline_access', qr/offline_access is not/],
) {
    my ($line, $cause) = @{$case};
    like Sezzlee::Httpd->new(config => protected($line))->check->{output},
        qr/line 7 of \S+test.conf.*$cause/s, $line;
}
like Sezzlee::Httpd->new(config => protected('') =~ s/SezzleeResource.*//r)->check->{output},
    qr/test.conf:1: SezzleeScopes needs a SezzleeResource/, 'scopes alone';

done_testing;
