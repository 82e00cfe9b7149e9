# Callers who differ in one fact, each listed and then really called.
use v5.36;

use Sezzlee::Fixtures qw(basic_auth bearer certificate htpasswd jwt key_pair test_module tls_host verified_client);
use Sezzlee::Httpd ();
use Test::More;

my $KEY = key_pair();
my $BASIC = "AuthType Basic\nAuthName test\nAuthUserFile \${ROOT}/users\n";

# Each route is `name => rules`, and gives the tool GET /name, or POST /post_name and the like.
sub site ($config, $routes, %options) {
    my @names = sort keys %{$routes};
    my $sections = join '', map { "<Location /$_>\n$routes->{$_}\n</Location>\n" } @names;
    my $operations = delete $options{operations} // {};
    my $endpoint = delete $options{endpoint} // '';
    my %paths = map { ("/$_" => { (/^(post|options)_/ ? $1 : 'get') => { operationId => $_, %{ $operations->{$_} // {} } } }) } @names;
    return Sezzlee::Httpd->start(%options, env => { GUARDS_ANSWER => 1 },
        modules => [test_module('guards'), qw(auth_basic authn_file), @{ $options{modules} // [] }],
        expect => [qr/\[(?:auth|access|ssl|oauth2)\w*:|AH01617|SZ0201/],
        files => { users => htpasswd(qw(alice bob)), %{ $options{files} // {} },
            'api.json' => { openapi => '3.0.3', info => { title => 'x', version => '1' }, paths => \%paths,
                components => { securitySchemes => { token => { type => 'http', scheme => 'bearer' } } } } },
        config => "$config\n$sections<Location /mcp>\nSetHandler sezzlee\n"
            . "SezzleeOpenAPI \${ROOT}/api.json\nSezzleeVisibilityCache 600\n$endpoint\n</Location>\n");
}

sub listed ($client) {
    my $seen = $client->visible;
    return join ' ', map { $seen->{$_} eq 'allow' ? $_ : "$_?" } sort keys %{$seen};
}

# Every decision is that of a real call, and just `$unknown` are left open.
sub agrees ($client, $routes, $unknown, $label) {
    my $seen = $client->visible;
    my @decided = grep { ($seen->{$_} // '') ne 'unknown' } sort keys %{$routes};
    is join(' ', grep { $seen->{$_} } @decided),
        join(' ', grep { $client->invoke($_)->{status} == 200 } @decided), $label;
    is join(' ', grep { $seen->{$_} eq 'unknown' } sort keys %{$seen}), $unknown, '... and the unknown';
    return;
}

subtest 'client certificates' => sub {
    my $fake = "${BASIC}AuthUserFile \${ROOT}/holders\nSSLOptions +FakeBasicAuth\n";
    my $named = "SSLUserName SSL_CLIENT_S_DN_CN\n";
    my %routes = (
        by_subject => "${fake}Require valid-user",
        by_name => "$fake${named}Require valid-user",
        turned_off => "$fake${named}SSLOptions -FakeBasicAuth\nRequire user bob",
        replaced => "$fake${named}SSLOptions StdEnvVars\nRequire user bob",
        user => "${named}Require user alice",
        user_or_password => "$BASIC${named}Require valid-user",
        verified => 'Require ' . verified_client(),
        subject => q{Require expr "%{SSL_CLIENT_S_DN_CN} == 'bob'"},
        branch => qq{Require all denied\n<If "%{SSL:SSL_CLIENT_S_DN_CN} == 'alice'">\nRequire ssl\n</If>},
    );
    my $httpd = site("Protocols h2 http/1.1\n" . tls_host('SSLVerifyClient optional'), \%routes,
        modules => [qw(ssl http2)], ports => ['tls'],
        files => { holders => htpasswd('alice:password', '/CN=bob:password') });
    my $no_user = 'user';    # without an AuthType, httpd answers 500
    for my $http2 (0, 1) {
        for my $name ('alice', 'bob', undef) {
            agrees $httpd->client(port => $httpd->port('tls'), http2 => $http2, tls => certificate($name // ())),
                \%routes, $name ? '' : $no_user, ($name // 'no certificate') . ($http2 ? ' over HTTP/2' : '');
        }
    }
    agrees $httpd->client(headers => { basic_auth('bob') }), \%routes, $no_user, 'without TLS';
};

subtest 'variables' => sub {
    my %routes = map { $_ => "Require env is_$_" }
        qw(address agent chained cleaned derived forwarded located negotiated patterned supplied);
    $routes{$_} = 'Deny from env=is_write' for qw(get_old post_old);
    $routes{unsupplied} = $routes{supplied};
    $routes{redirected} = 'Require env REDIRECT_STATUS';
    my $httpd = site(<<~'CONF', \%routes, modules => [qw(setenvif headers remoteip rewrite access_compat)],
        SezzleeGuard env caller
        RewriteEngine On
        RemoteIPHeader X-Forwarded-For
        RemoteIPInternalProxy 127.0.0.1
        RequestHeader unset X-Role early
        SetEnvIf Remote_Addr ^10\. is_address
        BrowserMatch friend is_agent
        SetEnvIf is_agent 1 is_chained
        SetEnvIf X-Role admin is_cleaned
        SetEnvIf Request_URI ^/derived in_place
        SetEnvIf in_place 1 is_derived
        SetEnvIf X-Forwarded-For ^10\. is_forwarded
        <Location /located>
            SetEnvIf SCRIPT_URL located is_located
        </Location>
        SetEnvIf Request_Method POST is_write
        SetEnvIf Accept . is_negotiated
        SetEnvIf ^Acc.*t$ . is_patterned
        SetEnvIf X-Key secret is_supplied
        CONF
        operations => { supplied => { parameters => [{ name => 'X-Key', in => 'header', schema => { type => 'string' } }] } });
    my $unknown = 'cleaned forwarded located negotiated patterned redirected supplied';
    for my $header ([], ['User-Agent' => 'friend'], ['X-Role' => 'admin'], ['X-Forwarded-For' => '10.0.0.1']) {
        agrees $httpd->client(headers => { @{$header} }), \%routes, $unknown, "with (@{$header})";
    }
};

subtest 'a declared provider sees the headers that a call would show it' => sub {
    my %routes = (team => 'Require team red');
    my $httpd = site(<<~'CONF', \%routes, modules => ['headers']);
        SezzleeGuard team caller
        RequestHeader unset X-Team early
        RequestHeader set X-Team "expr=%{HTTP:X-Colour}" early
        CONF
    agrees $httpd->client(headers => { 'X-Team' => 'red' }), \%routes, '', 'one that is removed';
    agrees $httpd->client(headers => { 'X-Colour' => 'red' }), \%routes, '', 'one that is added';
};

subtest 'a handler knows the user' => sub {
    my $policies = <<~'CONF';
        <SezzleePolicy NotBob>
            <RequireAll>
                Require all granted
                Require not user bob
            </RequireAll>
        </SezzleePolicy>
        <SezzleePolicy Other>
            Require expr "%{REMOTE_USER} != 'bob'"
        </SezzleePolicy>
        CONF
    my %routes = (
        negated => "${BASIC}Require valid-user\nSezzleeHandlerGuard policies=NotBob",
        compared => "${BASIC}Require valid-user\nSezzleeHandlerGuard policies=Other",
        open => "Require all granted\nSezzleeHandlerGuard policies=NotBob",
    );
    my $httpd = site($policies, \%routes, endpoint => "${BASIC}Require valid-user");
    is listed($httpd->client(headers => { basic_auth('alice') })), 'compared negated open', 'a policy admits';
    is listed($httpd->client(headers => { basic_auth('bob') })), '', '... and shuts one user out';
    is listed(site($policies, \%routes)->client), 'open', '... but no anonymous caller';
};

subtest "a handler's guard holds back no probe of another route" => sub {
    my %routes = (team => 'Require team red', own => "Require team red\nSezzleeHandlerGuard undeclared");
    my $httpd = site('', \%routes, endpoint => 'SezzleeVisibilityTier probe',
        files => { map { ("htdocs/$_" => 'x') } keys %routes });
    is listed($httpd->client(headers => { 'X-Team' => 'red' })), 'own? team', 'the cut is allow';
    is listed($httpd->client), '', 'a refusal is deny';
};

subtest 'a login that lets anonymous callers pass' => sub {
    my $preflight = "AuthType oauth20\nRequire valid-user\n";
    my %routes = (options_plain => $preflight, options_secured => $preflight,
        options_named => "${preflight}SezzleeHandlerGuard anonymous=no",
        secured => "AuthType openid-connect\nOIDCUnAuthAction pass\nRequire valid-user");
    my $config = "OIDCOAuthVerifyCertFiles $KEY->{cert}\nOIDCOAuthRemoteUserClaim sub\n" . <<~'CONF';
        OIDCCryptoPassphrase secret
        OIDCRedirectURI /secured/back
        OIDCProviderIssuer https://127.0.0.1:${PORT}
        OIDCProviderAuthorizationEndpoint https://127.0.0.1:${PORT}/login
        OIDCClientID test
        OIDCClientSecret secret
        CONF
    for my $tier ('', 'SezzleeVisibilityTier probe') {
        my $httpd = site($config, \%routes, modules => ['auth_openidc'], endpoint => $tier,
            files => { map { ("htdocs/$_" => 'x') } keys %routes },
            operations => { map { $_ => { security => [{ token => [] }] } } qw(secured options_secured) });
        is $httpd->client->invoke($_)->{status}, 200, "httpd admits them to $_" for qw(options_plain secured);
        is listed($httpd->client), 'options_plain options_secured? secured?', '... as nobody';
        is listed($httpd->client(headers => { bearer($KEY, sub => 'a') })),
            'options_named options_plain options_secured secured?', 'a user';
    }
};

subtest 'providers of users, and tokens' => sub {
    my %routes = (
        chain => "${BASIC}AuthBasicProvider partners file\nRequire valid-user",
        alias => "${BASIC}AuthBasicProvider partners\nRequire valid-user",
        guest => "${BASIC}AuthBasicProvider file anon\nAnonymous guest\nRequire valid-user",
        either => "${BASIC}Require user alice\nDeny from all\nAllow from 127.0.0.2\nSatisfy any",
        group => "${BASIC}Require staff",
        host => q{Require expr "%{SERVER_NAME} == 'a.test' && %{SERVER_PORT} == 81"},
        crumb => q{Require expr "%{HTTP_COOKIE} =~ /beta/"},
        cookie => "AuthType oauth20\nOIDCOAuthAcceptTokenAs cookie:t\nRequire claim scope:read",
        bearer => "AuthType oauth20\nRequire claim scope:read",
        token => "AuthType oauth2\nOAuth2TokenVerify jwk $KEY->{jwk}\nRequire oauth2_claim scope:read",
    );
    my $config = "OIDCOAuthVerifyCertFiles $KEY->{cert}\nOIDCOAuthRemoteUserClaim sub\n" . <<~'CONF';
        <AuthnProviderAlias file partners>
            AuthUserFile ${ROOT}/partners
        </AuthnProviderAlias>
        <AuthzProviderAlias group staff staff>
            AuthGroupFile ${ROOT}/groups
        </AuthzProviderAlias>
        CONF
    my $token = sub (%claims) { (bearer($KEY, sub => 'a', %claims))[1] };
    my $cookie = sub (%claims) { $token->(%claims) =~ s/Bearer /t=/r };
    my %callers = (
        (map { $_ => [headers => { basic_auth($_) }] } qw(alice bob dave guest)),
        anonymous => [], inside => [from => '127.0.0.2'],
        'a wrong password' => [headers => { basic_auth('alice', 'guess') }],
        'a host' => [host => 'a.test:81'], 'another port' => [host => 'a.test:82'],
        'a cookie' => [headers => { Cookie => 'beta' }],
        'an expired token' => [headers => { Authorization => $token->(scope => 'read', exp => time - 999) }],
        map { ("a token to $_" => [headers => { Authorization => $token->(scope => $_) }],
            "a cookie to $_" => [headers => { Cookie => $cookie->(scope => $_) }]) } qw(read write),
    );
    my $httpd = site($config, \%routes, modules => [qw(authn_anon authz_groupfile access_compat auth_openidc oauth2)],
        files => { partners => htpasswd('dave', 'bob:other'), groups => "staff: bob\n" });
    agrees $httpd->client(@{ $callers{$_} }), \%routes, '', $_ for sort keys %callers;
};

subtest 'a form login holds for its realm' => sub {
    my $form = "${BASIC}AuthType form\nSession On\nSessionCookieName s path=/\nRequire valid-user\n";
    my %routes = (same => $form, other => "${form}AuthName other");
    my $httpd = site('', \%routes, modules => [qw(request session session_cookie auth_form)], endpoint => $form);
    my $client = $httpd->client(headers => { Cookie => 's=test-user=bob&test-pw=bob-password' });
    agrees $client, \%routes, 'other', "the endpoint's session";
    is $client->invoke('other')->{status}, 401, '... does not open another';
};

subtest 'a token in a variable' => sub {
    my %names = (access_token => '', named => 'OAuth2AcceptTokenIn environment name=named');
    for my $name (sort keys %names) {
        my %routes = (token => "AuthType oauth2\nOAuth2TokenVerify jwk $KEY->{jwk}\n$names{$name}\nRequire valid-user");
        my $httpd = site("SetEnvIf X-Token (.+) $name=\$1", \%routes, modules => [qw(oauth2 setenvif)]);
        my $client = $httpd->client(headers => { 'X-Token' => jwt($KEY, sub => 'a') });
        is $client->invoke('token')->{status}, 200, "$name admits a call";
        is listed($client), 'token?', '... so the tool is not hidden';
    }
};

done_testing;
