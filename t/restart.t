# What start-up and restarts make of endpoints and their documents.
use v5.36;

use Sezzlee::Backend ();
use Sezzlee::Fixtures qw(endpoint openapi);
use Sezzlee::Httpd ();
use Sezzlee::Util qw(to_json);
use Test::More;

sub document (@names) {
    return to_json(openapi(map { ("/$_" => { get => { operationId => $_ } }) } @names));
}

subtest 'a broken document' => sub {
    my $good = document(qw(orders admin));
    my $httpd = Sezzlee::Httpd->start(
        files  => { 'api.json' => $good, 'htdocs/orders' => 'orders' },
        expect => [qr/SZ0155/],
        config => endpoint('/mcp', 'SezzleeOpenAPI api.json /', 'SezzleeExclude path=/admin')
            . endpoint('/other', 'SezzleeTool orders GET /orders "Orders"')
            . "<Location /status>\nSetHandler sezzlee-status\nRequire ip 127.0.0.1\n</Location>\n");
    my %broken = (
        'half written'         => sub { $httpd->put('api.json', substr $good, 0, 70) },
        missing                => sub { unlink $httpd->path('api.json') },
        'an exclusion is lost' => sub { $httpd->put('api.json', document(qw(orders staff))) },
    );
    for my $name (sort keys %broken) {
        $broken{$name}->();
        ok !$httpd->check->{ok}, "$name: httpd -t fails";
        $httpd->graceful;
        is $httpd->client->rpc('tools/list')->{status}, 503, '... after a restart the endpoint is down';
        is $httpd->client(endpoint => '/other')->invoke('orders')->{body}, 'orders', '... and nothing else';
    }
    is scalar(() = $httpd->error_log =~ m{SZ0155: /mcp }g), 3, 'each restart logs it';
    like $httpd->client->get('/status?metrics')->{body}, qr{^sezzlee_endpoint_up\{.*/mcp".*\} 0$}m, 'a metric shows it';
    is $httpd->client->get('/status')->{status}, 200, 'the status page works';

    $httpd->put('api.json', $good);
    is_deeply [keys %{ $httpd->graceful->client->visible }], ['orders'], 'a good document brings it back';

    $httpd->stop;
    $broken{missing}->();
    like eval { $httpd->start } // $@, qr/SZ0100/, 'a cold start fails';
};

subtest 'endpoints of one document' => sub {
    my $backend = Sezzlee::Backend->start;
    my $paths = openapi(map {
        ("/things$_" => { get => { operationId => "list_$_", description => "Thing $_. " x 40,
            parameters => [map { { name => $_, in => 'query', schema => { type => 'string' } } } qw(tenant page)] } })
    } 1 .. 1500);
    my $start = sub ($count, @more) {
        return Sezzlee::Httpd->start(
            modules => [qw(proxy proxy_http)],
            files   => { 'api.json' => $paths },
            config  => join '', 'ProxyPass /api/ ' . $backend->url("/\n"), @more,
                map { endpoint("/mcp$_", 'SezzleeOpenAPI api.json /api', "SezzleeArgument * tenant fill=t$_") } 1 .. $count);
    };
    my ($one) = $start->(1)->kilobytes('RssAnon');
    my $httpd = $start->(50, endpoint('/few', 'SezzleeOpenAPI api.json /api', 'SezzleeInclude name=list_7'));
    my ($fifty) = $httpd->kilobytes('RssAnon');

    cmp_ok $fifty, '<', 2 * $one, 'fifty take less than twice the memory of one' if !$ENV{SEZZLEE_PRELOAD};
    is $httpd->client(endpoint => "/mcp$_")->invoke('list_1')->{body}{query}, "tenant=t$_", "/mcp$_ has its own fill"
        for 1, 2, 50;
    is_deeply [keys %{ $httpd->client(endpoint => '/few')->visible }], ['list_7'], 'other lines give other tools';
};

subtest 'an endpoint with no Require' => sub {
    my $endpoint = endpoint('/a/mcp', 'SezzleeTool a GET /a "A file"');
    my %warns = (
        ''                                                  => 1,
        "<Directory />\nRequire all denied\n</Directory>"   => 1,
        "<Location /a/mc>\nRequire local\n</Location>"      => 1,
        "<Location /a/mcp>\nRequire all granted\n</Location>" => 0,
        "<Location /a>\nRequire local\n</Location>"         => 0,
        "<Location /*/mcp>\nRequire local\n</Location>"     => 0,
        "<LocationMatch mcp\$>\nRequire local\n</LocationMatch>" => 0,
        "<If true>\nRequire local\n</If>"                   => 0,
    );
    for my $rule (sort keys %warns) {
        my $output = Sezzlee::Httpd->new(config => "$endpoint$rule\n")->check->{output};
        is $output =~ m{SZ0150: \S+test.conf:1: .* /a/mcp} ? 1 : 0, $warns{$rule}, $rule =~ s/\n.*//sr || 'no rule';
    }
};

done_testing;
