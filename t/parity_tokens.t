# A call's token is checked by the target's own verifier and rules.
use v5.36;

use Sezzlee::Fixtures qw(bearer key_pair);
use Sezzlee::Httpd ();
use Sezzlee::Parity qw(compare_site each_mpm mirror);
use Test::More;

my ($key, $other_key) = (key_pair(), key_pair('other'));
my $backend = mirror();

sub site ($module, $config) {
    return {
        modules => [qw(proxy proxy_http), $module],
        define => { BACKEND => $backend->url, CERT => $key->{cert} },
        files => { 'htdocs/api.txt' => 'for the API', 'htdocs/other.txt' => 'other' },
        expect => [qr/AH01631|\[(?:auth_openidc|oauth2):/],
        config => $config . <<~'CONF',
        ProxyPass /open ${BACKEND}/open
        <Location /mcp>
            SetHandler sezzlee
            SezzleeOpenAPI parity.json
        </Location>
        CONF
    };
}

my $openidc = site(auth_openidc => <<~'CONF');
    OIDCOAuthVerifyCertFiles ${CERT}
    OIDCOAuthRemoteUserClaim sub
    <Location /mcp>
        AuthType oauth20
        Require claim aud:mcp
    </Location>
    <Location /api.txt>
        AuthType oauth20
        Require claim aud:api
    </Location>
    CONF

my $oauth2 = site(oauth2 => <<~"CONF");
    OAuth2Cache shm name=main
    OAuth2Cache shm name=other
    <LocationMatch ^/(mcp|api.txt)>
        AuthType oauth2
        OAuth2TokenVerify jwk $key->{jwk} verify.cache=main
    </LocationMatch>
    <Location /mcp>
        Require oauth2_claim aud:mcp
    </Location>
    <Location /api.txt>
        Require oauth2_claim aud:api
    </Location>
    <Location /other.txt>
        AuthType oauth2
        OAuth2TokenVerify jwk $other_key->{jwk} verify.cache=other
        Require valid-user
    </Location>
    CONF

sub for_audiences (@names) {
    return headers => { bearer($key, sub => 'alice', aud => \@names) };
}

my @cases = (
    { name => 'a token for both audiences', request => 'GET /api.txt',
        for_audiences(qw(mcp api)), status => 200 },
    { name => 'a token for the endpoint only', request => 'GET /api.txt',
        for_audiences('mcp'), status => 401 },
    { name => "the endpoint's claim headers stay behind", request => 'GET /open',
        for_audiences('mcp'), status => 200, unlike => qr/claim/i },
);

each_mpm sub ($mpm) {
    compare_site($mpm, $openidc, @cases);
    compare_site($mpm, $oauth2, @cases,
        { name => 'another key on the target', request => 'GET /other.txt',
            for_audiences('mcp'), status => 401 });
};

subtest 'verifiers in .htaccess files' => sub {
    my $verify = sub ($pair, $cache) { "OAuth2TokenVerify jwk $pair->{jwk} verify.cache=$cache" };
    my %lines = (
        inherited => '',
        repeated => $verify->($key, 'main'),
        foreign => $verify->($other_key, 'main'),
        nested => "<IfModule oauth2_module>\n<Files a>\n" . $verify->($other_key, 'main') . "\n</Files>\n</IfModule>",
        writer => $verify->($key, 'spare'),
        reader => $verify->($other_key, 'spare'),
    );
    my $tools = join "\n", map { qq{SezzleeTool $_ GET /$_/deep/a "A file"} } sort keys %lines;
    my $httpd = Sezzlee::Httpd->start(modules => ['oauth2'], expect => [qr/SZ0203|\[oauth2:/],
        files => { map { ("htdocs/$_/deep/a" => 'a', "htdocs/$_/deep/.htaccess" => "Require valid-user\n",
            "htdocs/$_/.htaccess" => "AuthType oauth2\n$lines{$_}\n") } keys %lines },
        config => <<~"CONF");
        OAuth2Cache shm name=main
        OAuth2Cache shm name=spare
        <Directory \${ROOT}/htdocs>
            AllowOverride All
            @{[ $verify->($key, 'main') ]}
        </Directory>
        <Location /mcp>
            SetHandler sezzlee
            $tools
        </Location>
        CONF
    my $client = $httpd->client(headers => { for_audiences('api') }->{headers});

    is $client->invoke($_)->{status}, 200, "a call passes the $_ one" for qw(inherited repeated);
    is $client->invoke($_)->{status}, 500, "and is kept from the $_ one" for qw(foreign nested writer reader);
    like $httpd->error_log, qr{SZ0203: \S+/foreign/[.]htaccess:2: .*server configuration}, 'the log names the fix';
    is_deeply $client->visible, { (map { $_ => 'unknown' } keys %lines), inherited => 'allow', repeated => 'allow' },
        'a search agrees';
    is $client->get('/reader/deep/a')->{status}, 401, 'and neither has warmed the cache that two files share';
};

done_testing;
