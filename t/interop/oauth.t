# The whole sign-in: an official client, oidc-provider and the shipped recipe.
use v5.36;

use Interop qw(answer issuer sign_in);
use MIME::Base64 qw(decode_base64url);
use Sezzlee::Backend;
use Sezzlee::Daemon qw(free_port);
use Sezzlee::Fixtures qw(certificate shipped);
use Sezzlee::Httpd;
use Sezzlee::Util qw(from_json source_dir);
use Test::More;

my $tls = certificate('localhost');
my $issuer = issuer();
my ($port, $issuer_port) = (free_port(), $issuer->port);
my $url = "http://127.0.0.1:$port/mcp";
my $backend = Sezzlee::Backend->start;
my %recipe = shipped('recipes/jwt-scopes.conf',
    'https://id.example.com' => "https://localhost:$issuer_port",
    'https://shop.example.com/mcp' => $url,
    'http://127.0.0.1:8000' => $backend->url,
    '/etc/apache2/openapi.yaml' => source_dir() . '/conf/demo/openapi.yaml');

# The recipe, on a site that proxies everything and wants a token everywhere.
my $httpd = Sezzlee::Httpd->start(%recipe, port => $port, expect => [qr/auth_openidc:|AH01631/],
    config => <<~"CONF");
    OIDCCABundlePath $tls->{ca}
    <Location />
        AuthType oauth20
        Require valid-user
    </Location>
    $recipe{config}
    ProxyPass / @{[ $backend->url('/') ]}
    CONF

sub signed_in (%input) {
    my $run = sign_in(url => $url, %input);
    return { %{$run},
        claims => from_json(decode_base64url((split /[.]/, $run->{token})[1])),
        client => $httpd->client(headers => { Authorization => "Bearer $run->{token}" }) };
}

sub order_tools ($run) {
    return join ' ', grep { /\A(?:get|create)_order\z/ }
        map { $_->{name} } @{ answer($run->{found})->{results} };
}

for my $client ({ sdk => 'v1' }, map { { sdk => 'v2', mode => $_ } } qw(legacy auto)) {
    subtest join(' ', $client->{sdk}, $client->{mode} // ()) => sub {
        my $run = signed_in(%{$client});
        is_deeply [@{ $run->{asked} }{qw(code_challenge_method resource scope)}],
            ['S256', $url, 'orders.read'], 'asks with PKCE for the published resource and scope';
        is $run->{claims}{aud}, $url, 'gets a token for this endpoint';
        is order_tools($run), 'get_order', 'sees what the scope allows';
        is $run->{client}->invoke(get_order => { id => 1 })->{status}, 200, 'may read';
        is $run->{client}->invoke(create_order => { product => 'ink', quantity => 1 })->{status},
            403, 'may not write';
    };
}

is order_tools(signed_in(sdk => 'v2', scope => 'orders.write')), 'create_order get_order',
    'a wider scope shows more';

my $other = signed_in(sdk => 'v2', audience => 'https://other.example/mcp');
is $other->{claims}{aud}, 'https://other.example/mcp', 'a good token for another audience';
my $refusal = $other->{client}->rpc('tools/list');
is $refusal->{status}, 401, 'is refused at the endpoint';
like $refusal->{headers}{'www-authenticate'}, qr/\ABearer .*"invalid_token".*resource_metadata=/,
    'with the way to a right one';
is $other->{client}->get('/api/orders/1')->{status}, 403, 'and at the API';

done_testing;
