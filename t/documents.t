# Several documents on one endpoint, and a changed one under a graceful restart.
use v5.36;

use POSIX ();
use Sezzlee::Backend ();
use Sezzlee::Httpd ();
use Sezzlee::Util qw(wait_until write_file);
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
        wait_until(sub { -e $request->{headers}{'x-until'} });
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

# Returns the pid of a process that ends well when `work` returns true.
sub in_background ($work) {
    my $pid = fork // die "fork: $!";
    POSIX::_exit(eval { $work->() } ? 0 : 1) if !$pid;
    return $pid;
}

my $version = $httpd->client->load('get_order')->{version};
my $pet_version = $httpd->client->load('add_pet')->{version};
my $stop = $httpd->path('tmp/stop');

sub call_until_stopped ($caller) {
    my $calls = 0;
    until (-e $stop) {
        my $id = $caller . ++$calls;
        my $answer = $httpd->client->invoke(get_order => { id => $id });
        return 0 if $answer->{body}{path} ne "/orders/$id";
        sleep 0.005;
    }
    return $calls;
}

my @callers = map {
    my $caller = $_;
    in_background(sub { call_until_stopped($caller) })
} qw(a b c);
my $slow = in_background(sub {
    $httpd->client->invoke(slow => {}, headers => { 'X-Until' => $stop })->{body}{done};
});
wait_until(sub { grep { $_->{path} eq '/slow' } $backend->requests });

for my $revision (1 .. 3) {
    $httpd->put('orders.yaml', orders($revision));
    $httpd->graceful;
    ok wait_until(sub { $httpd->client->visible->{"get_new$revision"} }),
        "a graceful restart serves revision $revision";
}
write_file($stop, '');
is_deeply [map { waitpid($_, 0) && $? } @callers], [0, 0, 0], 'no call was lost meanwhile';
is waitpid($slow, 0) && $?, 0, 'nor one that began before them all';

my %times_sent;
$times_sent{ $_->{target} }++ for $backend->requests;
cmp_ok scalar(keys %times_sent), '>', 10, 'calls were made';
is_deeply [grep { $times_sent{$_} > 1 } keys %times_sent], [], 'none was sent twice';

is $httpd->client->call(
    invoke_tool => { name => 'get_order', arguments => { id => 1 }, version => $version })
    ->{answer}{error}, 'tool_changed', 'a changed tool has another version';
is $httpd->client->load('add_pet')->{version}, $pet_version, '... and the others keep theirs';
is $httpd->client->invoke(get_new0 => {})->{error}, 'unknown_tool', 'a removed one is gone';

done_testing;
