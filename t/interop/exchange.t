# The token exchange recipe, against oidc-provider.
use v5.36;

use Interop qw(issuer sign_in);
use Sezzlee::Daemon qw(free_port);
use Sezzlee::Fixtures qw(certificate shipped);
use Sezzlee::Httpd ();
use Sezzlee::Util qw(source_dir);
use Test::More;

my ($issuer, $port) = (issuer(), free_port());
my ($url, $issuer_url) = ("http://127.0.0.1:$port/mcp", 'https://localhost:' . $issuer->port);
my $TRUST = 'OIDCCABundlePath ' . certificate()->{ca};

# It verifies tokens, and takes only those that were issued for itself.
my $api = Sezzlee::Httpd->start(sezzlee => 'none', modules => ['auth_openidc'],
    files => { 'htdocs/ping' => 'pong' }, expect => [qr/auth_openidc:|AH01631/], config => <<~"CONF");
    $TRUST
    OIDCOAuthVerifyJwksUri $issuer_url/jwks
    <Location />
        AuthType oauth20
        Require claim aud:https://orders.example.com
    </Location>
    CONF
my %recipe = shipped('recipes/token-exchange.conf', 'https://id.example.com' => $issuer_url,
    'https://shop.example.com/mcp' => $url, 'http://127.0.0.1:8000' => $api->url, 'CLIENT-SECRET' => 'secret',
    '/etc/ssl/certs/ca-certificates.crt' => certificate()->{ca},
    '/etc/apache2/openapi.yaml' => source_dir() . '/conf/demo/openapi.yaml');
my $httpd = Sezzlee::Httpd->start(%recipe, port => $port, expect => [qr/auth_openidc:|AH01630/],
    config => "$TRUST\n$recipe{config}");

my ($alice, $mallory) = map { { Authorization => 'Bearer ' . sign_in(url => $url, user => $_)->{token} } }
    qw(alice mallory);

is $api->client(headers => $alice)->get('/ping')->{status}, 401, "the API refuses the endpoint's token";
is $httpd->client(headers => $alice)->invoke('shop_ping')->{body}, 'pong', "a call succeeds ($_)" for 1 .. 3;
is scalar $api->access_log(qr{ alice "GET /ping \S+ 200}, 3), 3, '... as alice';
is scalar $httpd->access_log(qr{POST /exchange \S+ 200}, 1), 1, '... after one exchange';
is $httpd->client(headers => $mallory)->invoke('shop_ping')->{error}, 'account_not_linked', 'the issuer may refuse';
like $httpd->error_log, qr/SZ0410.*invalid_grant/, '... and the log says why';
is $httpd->client(headers => $alice)->request(POST => '/exchange', body => 'x')->{status}, 403,
    "no client can use the server's secret";

done_testing;
