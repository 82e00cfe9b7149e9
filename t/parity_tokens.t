# A call's token is checked by the target's own verifier and rules.
use v5.36;

use Sezzlee::Fixtures qw(bearer);
use Sezzlee::Parity qw(compare_site each_mpm mirror);
use Test::More;

my ($key, $other_key) = ('k' x 32, 'o' x 32);
my $backend = mirror();

sub site ($module, $config) {
    return {
        modules => [qw(proxy proxy_http), $module],
        define => { BACKEND => $backend->url, KEY => $key, OTHER_KEY => $other_key },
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
    OIDCOAuthVerifySharedKeys plain##${KEY}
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

my $oauth2 = site(oauth2 => <<~'CONF');
    OAuth2Cache shm name=main
    OAuth2Cache shm name=other
    <LocationMatch ^/(mcp|api.txt)>
        AuthType oauth2
        OAuth2TokenVerify plain ${KEY} verify.cache=main
    </LocationMatch>
    <Location /mcp>
        Require oauth2_claim aud:mcp
    </Location>
    <Location /api.txt>
        Require oauth2_claim aud:api
    </Location>
    <Location /other.txt>
        AuthType oauth2
        OAuth2TokenVerify plain ${OTHER_KEY} verify.cache=other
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

done_testing;
