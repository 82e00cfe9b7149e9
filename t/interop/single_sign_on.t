# The single sign-on recipe: Gitea, JupyterHub, oidc-provider and the official client.
use v5.36;

use Applications qw(gitea hub_document hub_token jupyterhub served);
use Interop qw(issuer script sign_in);
use Sezzlee::Daemon qw(free_port);
use Sezzlee::Fixtures qw(certificate shipped);
use Sezzlee::Httpd ();
use Sezzlee::Util qw(from_json read_file);
use Test::More;

my $gitea = gitea(ini => <<~'INI');
    [service]
    ENABLE_REVERSE_PROXY_AUTHENTICATION = true
    ENABLE_REVERSE_PROXY_AUTHENTICATION_API = true
    ENABLE_REVERSE_PROXY_AUTO_REGISTRATION = true
    INI
my $hub = jupyterhub(admins => ['alice'], users => [qw(carol temp)]);
my ($issuer, $port) = (issuer(), free_port());
my $url = "http://127.0.0.1:$port/mcp";
my %recipe = shipped('recipes/single-sign-on.conf',
    'https://id.example.com' => 'https://localhost:' . $issuer->port, 'https://tools.example.com/mcp' => $url,
    ':3000' => ':' . $gitea->port, ':8081' => ':' . $hub->port,
    '/etc/apache2' => '${ROOT}', '/var/log/apache2' => 'logs');
my $httpd = Sezzlee::Httpd->start(%recipe, port => $port, expect => [qr/auth_openidc:|AH0163[01]/],
    config => 'OIDCCABundlePath ' . certificate()->{ca} . "\n$recipe{config}",
    files => { 'gitea.json' => served($gitea, '/swagger.v1.json'), 'jupyterhub.yml' => read_file(hub_document()),
        map { ("hub-tokens/$_" => hub_token($_) . "\n") } qw(alice carol) });

my %headers = map {
    $_ => { Authorization => 'Bearer '
        . sign_in(url => $url, audience => $url, scope => 'orders.read', user => $_)->{token} }
} qw(alice bob carol);
my ($alice, $bob, $carol) = map { $httpd->client(headers => $headers{$_}) } qw(alice bob carol);

cmp_ok $recipe{config} =~ tr/\n//, '<=', 30, 'the recipe has at most 30 lines, comments included';

subtest 'each application has its own credential' => sub {
    is $alice->invoke('gitea_user_get_current')->{body}{login}, 'alice', 'Gitea knows alice';
    is $alice->invoke('jupyterhub_get_current_user')->{body}{name}, 'alice', '... and so does JupyterHub';
    is $bob->invoke('gitea_user_get_current', {}, headers => { 'X-WEBAUTH-USER' => 'root' })->{body}{login},
        'bob', 'bob is bob, whatever he sends';
    is $bob->invoke('jupyterhub_get_current_user')->{error}, 'account_not_linked', '... and has no account at the hub';
    is $bob->get('/gitea/user', headers => { 'X-WEBAUTH-USER' => 'root' })->{status}, 403,
        'only the module may use the routes';
};

subtest "the hub's scopes decide the list" => sub {
    my $card = $alice->load('jupyterhub_delete_user');
    ok $card->{name} && !$card->{authUncertain}, 'an administrator sees its delete';
    is $carol->load('jupyterhub_delete_user')->{error}, 'unknown_tool', 'a user does not';
};

subtest 'a delete is confirmed' => sub {
    my %repository = (owner => 'alice', repo => 'notes');
    my @deletes = ([gitea_repo_delete => \%repository], [jupyterhub_delete_user => { name => 'temp' }]);
    my $run = sub (%client) {
        return script('confirm.mjs', { url => $url, headers => $headers{alice}, calls => \@deletes, %client });
    };
    my $errors = sub (%client) { return [map { $_->{error} } @{ $run->(%client)->{answers} }] };
    my $statuses = sub () {
        return [$alice->invoke(gitea_repo_get => \%repository)->{status},
            $alice->invoke(jupyterhub_get_user => { name => 'temp' })->{status}];
    };
    is $alice->invoke(gitea_create_current_user_repo => { name => 'notes' })->{status}, 201, 'a repository is made';

    is_deeply $errors->(mode => 'auto'), [('confirmation_required') x 2], 'a client that cannot ask';
    is_deeply $errors->(mode => 'legacy', actions => [('accept') x 2]), [('confirmation_required') x 2],
        'one of an older revision';
    is_deeply $errors->(mode => 'auto', actions => [qw(decline cancel)]), [('declined') x 2], 'a user who says no';
    is_deeply $statuses->(), [200, 200], 'nothing is deleted';

    my $allowed = $run->(mode => 'auto', actions => [('accept') x 2]);
    like $allowed->{questions}[0], qr{^DELETE /gitea/repos/alice/notes$}m, 'the user sees what will be deleted';
    is_deeply [map { $_->{status} } @{ $allowed->{answers} }], [204, 204], '... and says yes';
    is_deeply $statuses->(), [404, 404], 'both are gone';

    my @records = map { from_json($_) } split /\n/, read_file($httpd->path('logs/mcp-audit.log'));
    is_deeply [map { [@{$_}{qw(user arguments)}] } grep { ($_->{status} // 0) == 204 } @records],
        [map { ['alice', $_->[1]] } @deletes], 'the audit log has who deleted what';
};

# Both applications have each of these.
for my $query (map { (sprintf($_, 'gitea'), sprintf($_, 'jupyterhub')) } 'delete %s user', 'list the users of %s',
    'create a %s access token', 'who am I on %s', '%s version', 'add a new user to %s') {
    my ($application) = $query =~ /(gitea|jupyterhub)/;
    my $first = $alice->search($query)->{results}[0];
    is $first->{api}, $application, "'$query' finds " . ($first->{name} // 'nothing');
}

done_testing;
