# The status page opens only to a Require of its own location.
use v5.36;

use Sezzlee::Fixtures qw(basic_auth endpoint htpasswd);
use Sezzlee::Httpd ();
use Test::More;

my $INHERITED = "<RequireAll>\nRequire all granted\nRequire not ip 192.0.2.7\n</RequireAll>";
my %own = (
    inherits  => '',
    widened   => "AuthMerging Or\nRequire ip 127.0.0.2",
    overruled => 'Require ip 127.0.0.2',
    satisfied => "Require ip 127.0.0.2\nSatisfy Any",
    limited   => "<Limit POST>\nRequire ip 127.0.0.2\n</Limit>",
    anybody   => 'Require sezzlee-policy Anybody',
    constant  => 'Require expr true',
    branching => "Require ip 127.0.0.2\n<If \"%{QUERY_STRING} == 'metrics'\">\nRequire ip 127.0.0.1\n</If>",
    user      => 'Require user alice',
);
my $httpd = Sezzlee::Httpd->start(expect => [qr/SZ0310|AH0163/], modules => [qw(auth_basic authn_file access_compat)],
    files => { users => htpasswd(qw(alice bob)) },
    config => join "\n", "<SezzleePolicy Anybody>\nRequire all granted\n</SezzleePolicy>",
    "<Location />\nAuthType Basic\nAuthName x\nAuthUserFile users\n$INHERITED\n</Location>",
    (map {"<Location /$_>\nSetHandler sezzlee-status\n$own{$_}\n</Location>"} sort keys %own),
    "<LocationMatch ^/over>\n$INHERITED\n</LocationMatch>",
    endpoint('/mcp', 'SezzleeTool a GET /a "A tool"'));
my ($outsider, $operator) = map { $httpd->client(from => $_) } qw(127.0.0.1 127.0.0.2);

is $outsider->get("/$_")->{status}, 403, "/$_ is closed to an outsider" for grep { $_ ne 'user' } sort keys %own;
is $operator->get("/$_")->{status}, 200, "/$_ opens to its own rule" for qw(widened overruled satisfied branching);
is $outsider->get('/branching?metrics')->{status}, 200, 'an <If> inside it is its own';
is $outsider->get('/user', headers => { basic_auth('alice') })->{status}, 200, 'it may inherit how users sign in';
is $outsider->get('/user', headers => { basic_auth('bob') })->{status}, 401, 'but not who may';

done_testing;
