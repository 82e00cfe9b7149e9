# `Require sezzlee-agent` fails closed: for a glob that names nothing, a renamed
# tool, a cached page, and a proxy rule back to this server.
use v5.36;

use Sezzlee::Backend ();
use Sezzlee::Fixtures qw(endpoint openapi);
use Sezzlee::Httpd ();
use Test::More;

my $backend = Sezzlee::Backend->start(
    map { ("/$_" => [200, { 'Cache-Control' => 'max-age=600' }, { page => $_ }]) } qw(people agents));
my $PROXY = 'ProxyPass /api/ ' . $backend->url('/');
my $GRANT = 'Require all granted';

sub all_but ($globs) {
    return "<RequireAll>\n$GRANT\nRequire not sezzlee-agent $globs\n</RequireAll>";
}

sub operation ($id) { return { operationId => $id, responses => { 200 => { description => 'ok' } } } }

subtest 'a glob that matches no tool' => sub {
    my $config = "$PROXY\n<Location /api>\n@{[all_but('delete_* GLOB')]}\n</Location>\n"
        . endpoint('/mcp', $GRANT, 'SezzleeOpenAPI api.json /api');
    my %paths = ('/a' => { delete => operation('delete_a'), put => operation('put_a') });
    my $httpd = Sezzlee::Httpd->new(modules => [qw(proxy proxy_http)], expect => [qr/SZ025[78]|AH01630/],
        files => { 'api.json' => openapi(%paths) }, config => $config =~ s/GLOB/putt_a/r);
    my $check = $httpd->check;
    ok !$check->{ok}, 'stops start-up';
    like $check->{output}, qr/test\.conf:5: Require sezzlee-agent: 'putt_a' matches no tool/, 'and is named';

    $httpd->configure($config =~ s/GLOB/put_a/r)->start;
    is $httpd->client->invoke('put_a')->{status}, 403, 'mended, it holds';
    $paths{'/a'}{put} = operation('replace_a');
    $httpd->put('api.json', openapi(%paths));
    $httpd->graceful;
    is $httpd->client->invoke('replace_a')->{status}, 403, 'a document that renames the tool does not free it';
    is scalar $backend->requests, 0, 'nothing reached the backend';
    is $httpd->client->request(PUT => '/api/a', body => '')->{status}, 200, 'other clients go on';
};

subtest 'the same in a .htaccess file' => sub {
    my $httpd = Sezzlee::Httpd->start(expect => [qr/SZ0258/],
        files => { 'htdocs/a/.htaccess' => all_but('get_filee'), 'htdocs/a/file' => 'x' },
        config => "<Directory \${ROOT}/htdocs>\nAllowOverride AuthConfig\n</Directory>\n"
            . endpoint('/mcp', $GRANT, 'SezzleeTool get_file GET /a/file "A file"'));
    is $httpd->client->invoke('get_file')->{status}, 403, 'the call is refused';
    like $httpd->error_log, qr/SZ0258: \S+\.htaccess:3: .*'get_filee' matches no tool/, 'the log says why';
    is_deeply $httpd->client->visible, { get_file => 'unknown' }, 'it is not listed as certain';
    is $httpd->client->get('/a/file')->{status}, 200, 'other clients are served';
};

subtest 'a clash of names' => sub {
    my $document = openapi('/users' => { delete => operation('delete_user'), get => operation('list') });
    my $httpd = Sezzlee::Httpd->start(modules => [qw(proxy proxy_http)], expect => [qr/AH01630|SZ0101/],
        files => { 'api.json' => $document },
        config => "$PROXY\n<Location /api>\n@{[all_but('delete_user')]}\n</Location>\n"
            . endpoint('/mcp', $GRANT, map {"SezzleeOpenAPI api.json /api/$_"} qw(one two)));
    my @names = $httpd->check('-D', 'DUMP_SEZZLEE')->{output} =~ /^  (delete_user_\w+) DELETE/mg;
    is scalar @names, 2, 'renames both tools';
    is $httpd->client->invoke($_)->{status}, 403, "and frees neither: $_" for @names;
    is_deeply [grep {/delete/} keys %{ $httpd->client->visible }], [], 'nor lists them';
};

my $RULES = "<Location /api/people>\n@{[all_but('get_*')]}\n</Location>\n"
    . "<Location /api/agents>\nRequire sezzlee-agent get_*\n</Location>\n";

sub tools ($base) {
    return endpoint('/mcp', $GRANT, map {qq{SezzleeTool $_->[0] GET $base/$_->[1] "A page"}}
        [get_people => 'people'], [get_agents => 'agents'], [read_people => 'people'], [get_echo => 'echo']);
}

subtest 'mod_cache' => sub {
    my $httpd = Sezzlee::Httpd->start(modules => [qw(proxy proxy_http cache cache_socache socache_shmcb)],
        expect => [qr/AH01630/],
        config => "CacheSocache shmcb\nCacheEnable socache /api\nCacheHeader On\n$PROXY\n$RULES" . tools('/api'));
    my $client = $httpd->client;
    $client->get('/api/people');
    like $client->get('/api/people')->{headers}{'x-cache'}, qr/HIT/, 'a page is cached for people';
    is $client->invoke('get_people')->{status}, 403, 'and an agent is still refused it';
    is $client->invoke('get_agents')->{status}, 200, 'an agent gets its own page';
    ok !($backend->requests)[-1]{headers}{authorization}, 'with no header added';
    is $client->get('/api/agents')->{status}, 403, 'and leaves it for nobody else';
};

subtest 'a proxy rule back to this server' => sub {
    my $httpd = Sezzlee::Httpd->start(modules => [qw(proxy proxy_http rewrite)], expect => [qr/AH01630|SZ0256/],
        config => "RewriteEngine On\nRewriteRule ^/v1/(.*) http://127.0.0.1:\${PORT}/api/\$1 [P]\n$PROXY\n$RULES"
            . tools('/v1'));
    my $client = $httpd->client;
    is $client->invoke('get_people')->{status}, 403, 'a tool that the rule names is refused';
    is $client->invoke('read_people')->{status}, 200, 'another is not';
    is $client->invoke('get_agents')->{status}, 200, 'a rule that admits a tool holds too';
    is $client->invoke(get_people => {}, headers => { Connection => 'Sezzlee-Hop' })->{status},
        403, 'the caller cannot drop the mark';
    is $client->get('/v1/people')->{status}, 200, 'a person takes the same way';

    $client->invoke('get_echo');
    my $ticket = ($backend->requests)[-1]{headers}{'sezzlee-hop'};
    like $ticket, qr/ticket=\d+[.]\w+/, 'a backend sees the ticket';
    for my $value (1, $ticket, '1; ticket=0.0', '1; ticket=-1.1', '1; ticket=') {
        is $client->get($_, headers => { 'Sezzlee-Hop' => $value })->{status}, 403,
            "'$value' does not open $_" for qw(/api/agents /v1/agents);
    }
    is $client->get('/api/people', headers => { 'Sezzlee-Hop' => $ticket })->{status}, 403,
        'a request that outlives its call does not pass for a person';
};

done_testing;
