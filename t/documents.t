# Several documents on one endpoint, and a changed one under a graceful restart.
use v5.36;

use Sezzlee::Backend ();
use Sezzlee::Fixtures qw(endpoint openapi);
use Sezzlee::Httpd ();
use Sezzlee::Load qw(in_background tally);
use Sezzlee::Util qw(to_json wait_until write_file);
use Test::More;
use Time::HiRes qw(sleep);

sub orders ($revision) {
    return <<~"YAML";
        openapi: 3.1.0
        servers: [{url: "https://orders.invalid/api"}]
        paths:
          /orders/{id}:
            get: {operationId: getOrder, summary: Revision $revision}
          /slow:
            get: {operationId: slow}
          /new$revision:
            get: {}
          /broken:
            get: {parameters: [{\$ref: "#/gone"}]}
        YAML
}

my $backend = Sezzlee::Backend->start(
    '/slow' => sub ($request, $) {
        wait_until(sub { -e $request->{headers}{'x-until'} }, 600);
        return [200, {}, { done => 1 }];
    });
my $httpd = Sezzlee::Httpd->start(
    modules => [qw(proxy proxy_http)],
    define => { BACKEND => $backend->url },
    expect => [qr/broken.get: the operation is left out/],
    files => {
        'orders.yaml' => orders(0),
        'pets/api.json' => {
            swagger => '2.0',
            basePath => '/ignored',
            paths => { '/pets' => { '$ref' => 'paths.yaml#/pets' } },
        },
        'pets/paths.yaml' => <<~'YAML',
            pets:
              post:
                operationId: addPet
                parameters: [{name: name, in: formData, type: string}]
            YAML
    },
    config => <<~'CONF');
    ProxyPass /api/ ${BACKEND}/
    <Location /mcp>
        SetHandler sezzlee
        SezzleeOpenAPI orders.yaml
        SezzleeOpenAPI pets/api.json /api/v2
    </Location>
    CONF

is_deeply [sort keys $httpd->client->visible->%*], [qw(add_pet get_new0 get_order slow)],
    'two documents make one catalog, less a bad operation';
is scalar(() = $httpd->error_log =~ m{orders\.yaml\#/paths/~1broken/get: }g), 1,
    '... which gets one warning, with its pointer';
is_deeply [$httpd->client->invoke(add_pet => { name => 'Rex' })->{body}->@{qw(target body)}],
    ['/v2/pets', 'name=Rex'], 'each has its own dialect and base path';

$httpd->put('orders.yaml', "openapi: 3.1.0\npaths:\n  /a: [\n");
my $check = $httpd->check;
ok !$check->{ok}, 'httpd -t catches a broken document';
like $check->{output}, qr/test\.conf:4: \S*orders\.yaml:4: did not find expected/,
    '... with file, line and cause';

my $version = $httpd->client->load('get_order')->{version};
my $pet_version = $httpd->client->load('add_pet')->{version};
my $stop = $httpd->path('tmp/stop');

sub call_until_stopped ($caller) {
    for (my $call = 1; !-e $stop; $call++) {
        my $answer = $httpd->client->invoke(get_order => { id => "$caller-$call" });
        return to_json($answer) if ($answer->{body}{path} // '') ne "/orders/$caller-$call";
        sleep 0.005;
    }
    return 'ok';
}

sub calls_go_on () {
    my $before = $backend->requests;
    return wait_until(sub { $backend->requests > $before + 5 });
}

my $slow = in_background(1, sub ($) {
    return $httpd->client->invoke(slow => {}, headers => { 'X-Until' => $stop })->{body};
});
ok wait_until(sub { grep { $_->{path} eq '/slow' } $backend->requests }), 'a slow call is under way';
my $callers = in_background(3, \&call_until_stopped);
ok calls_go_on(), '... among quick ones';

for my $revision (1 .. 3) {
    $httpd->put('orders.yaml', orders($revision));
    $httpd->graceful;
    ok wait_until(sub { $httpd->client->visible->{"get_new$revision"} }),
        "a graceful restart serves revision $revision";
    ok calls_go_on(), '... and calls go on';
}
write_file($stop, '');
is_deeply [$callers->()], [('ok') x 3], 'no call was lost meanwhile';
is_deeply [$slow->()], [{ done => 1 }], 'nor one that began before them all';

my $times_sent = tally(map { $_->{target} } $backend->requests);
is_deeply [grep { $times_sent->{$_} > 1 } keys %{$times_sent}], [], 'none was sent twice';

is $httpd->client->call(
    invoke_tool => { name => 'get_order', arguments => { id => 1 }, version => $version })
    ->{answer}{error}, 'tool_changed', 'a changed tool has another version';
is $httpd->client->load('add_pet')->{version}, $pet_version, '... and the others keep theirs';
is $httpd->client->invoke(get_new0 => {})->{error}, 'unknown_tool', 'a removed one is gone';

my $forgery = "\n[Mon] [core:notice] forged\r\e[2J";
my $forger = Sezzlee::Httpd->start(expect => [qr/the operation is left out/],
    files => { 'api.json' => openapi('/a' => { get => {} },
        "/b$forgery" => { get => { parameters => [{ '$ref' => "#/$forgery" }] } }) },
    config => endpoint('/mcp', 'SezzleeOpenAPI api.json'));
like $forger->error_log, qr/forged.*left out.*forged/, "a document's text is quoted in a warning";
unlike $forger->error_log, qr/^\[Mon\]|[\r\e]/m, '... and forges no line';

done_testing;
