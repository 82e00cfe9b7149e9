# SezzleeSecurity before real applications that check their own scopes. Of the
# GETs without arguments, none that is listed as certain may be refused, and
# none that is hidden may be served.
use v5.36;

use Applications qw(fastapi hub_document hub_token jupyterhub served);
use Sezzlee::Fixtures qw(bearer endpoint key_pair);
use Sezzlee::Httpd ();
use Sezzlee::Util qw(read_file);
use Test::More;

sub decision ($client, $name) {
    my $loaded = $client->load($name);
    return $loaded->{error} ? 'deny' : $loaded->{authUncertain} ? 'unknown' : 'allow';
}

sub plain_gets ($httpd) {
    return $httpd->check('-D', 'DUMP_SEZZLEE')->{output} =~ /^  (\w+) GET [^{\s]+$/mg;
}

# Returns the names by decision.
sub compare ($httpd, $who, %headers) {
    my $client = $httpd->client(headers => \%headers);
    my (%names, @wrong);
    for my $name (sort(plain_gets($httpd))) {
        my ($decision, $status) = (decision($client, $name), $client->invoke($name)->{status} // next);
        note "$who: $name is $decision, and gets $status";
        push @{ $names{$decision} }, $name;
        push @wrong, "$name: $decision, $status"
            if $decision eq 'allow' && $status == 403 || $decision eq 'deny' && $status == 200;
    }
    is_deeply \@wrong, [], "no decision for $who is wrong";
    return \%names;
}

subtest 'JupyterHub, with one line' => sub {
    my $hub = jupyterhub(users => ['alice'], admins => ['root']);
    my $httpd = Sezzlee::Httpd->start(modules => [qw(proxy proxy_http)], expect => [qr/SZ0101/],
        files => { 'hub.yml' => read_file(hub_document()) },
        config => 'ProxyPass /hub/ http://127.0.0.1:' . $hub->port . "/hub/\n"
            . endpoint('/mcp', 'Require all granted', 'SezzleeOpenAPI hub.yml /hub/api',
                'SezzleeSecurity oauth2 from=/hub/api/user#/scopes'));
    my %of = map { $_ => compare($httpd, $_, Authorization => 'token ' . hub_token($_)) } qw(root alice);
    my @for_admins = qw(get_groups get_proxy get_services);
    for my $name (@for_admins) {
        ok +(grep { $_ eq $name } @{ $of{root}{allow} }), "the administrator has $name";
        ok +(grep { $_ eq $name } @{ $of{alice}{deny} }), '... and a plain user has not';
    }
};

subtest 'FastAPI' => sub {
    my $key = key_pair();
    my $app = fastapi(app => 'reports:app');
    my $httpd = Sezzlee::Httpd->start(modules => [qw(proxy proxy_http auth_openidc)], expect => [qr/is deprecated/],
        files => { 'api.json' => served($app, '/openapi.json') },
        config => join "\n", "OIDCOAuthVerifyCertFiles $key->{cert}", 'OIDCCryptoPassphrase x',
        'ProxyPass /api/ http://127.0.0.1:' . $app->port . '/',
        "<LocationMatch ^/(api|mcp)>\nAuthType oauth20\nRequire valid-user\n</LocationMatch>",
        endpoint('/mcp', 'SezzleeOpenAPI api.json /api', 'SezzleeSecurity oauth claim scope:%s'));
    my @for_all = qw(get_catalog get_me list_orders list_products);
    is_deeply compare($httpd, 'the administrator', bearer($key, sub => 'root', scope => 'admin orders.read')),
        { allow => [sort @for_all, qw(export_orders list_staff)] }, 'who has every tool';
    is_deeply compare($httpd, 'a plain user', bearer($key, sub => 'alice', scope => 'openid orders.read')),
        { allow => \@for_all, deny => [qw(export_orders list_staff)] }, 'who has exactly hers';
};

done_testing;
