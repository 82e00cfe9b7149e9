# The real documents of Gitea and JupyterHub on one endpoint: a query that names
# an application finds that application's tool.
use v5.36;

use Applications qw(gitea hub_document served);
use Sezzlee::Fixtures qw(endpoint);
use Sezzlee::Httpd ();
use Test::More;

my $GITEA = 'SezzleeOpenAPI ${ROOT}/gitea.json /git/api/v1';
my $HUB = 'SezzleeOpenAPI ' . hub_document() . ' /hub/api';
my $httpd = Sezzlee::Httpd->start(expect => [qr/SZ0/],
    files => { 'gitea.json' => served(gitea(), '/swagger.v1.json') },
    config => endpoint('/titled', $GITEA, $HUB)
        . endpoint('/named', "$GITEA name=gitea", "$HUB name=hub"));

my %WANTED = (
    gitea => {
        'delete gitea user' => 'admin_delete_user',
        'create a user in Gitea' => 'admin_create_user',
        'gitea list tokens' => 'user_get_tokens',
        'gitea current user' => 'user_get_current',
        'gitea version' => 'get_version',
        'list gitea groups' => undef,
    },
    hub => {
        'delete jupyterhub user' => 'delete_user',
        'create a user in JupyterHub' => undef,
        'jupyterhub list tokens' => 'get_user_tokens',
        'jupyterhub current user' => 'get_current_user',
        'jupyterhub version' => undef,
        'add member to jupyterhub team' => undef,
        'stop my server on the hub' => undef,
    },
);
my %TITLES = (gitea => 'Gitea API', hub => 'JupyterHub REST API');

for my $api (sort keys %WANTED) {
    for my $query (sort keys %{ $WANTED{$api} }) {
        my ($titled, $named) = map { $httpd->client(endpoint => $_)->search($query)->{results}[0] }
            qw(/titled /named);
        my $tool = $WANTED{$api}{$query};
        is_deeply [$titled->{api}, $named->{api}], [$TITLES{$api}, $api], $query;
        is_deeply [$titled->{name}, $named->{name}], [$tool, "${api}_$tool"], "... finds $tool" if $tool;
    }
}

done_testing;
