# Where a real call contradicts the list, that is counted, and logged once.
use v5.36;

use Sezzlee::Backend ();
use Sezzlee::Fixtures qw(basic_auth endpoint htpasswd);
use Sezzlee::Httpd ();
use Test::More;

my $backend = Sezzlee::Backend->start(map { ("/$_" => [403, {}, '']) } qw(strict twin doubtful));
my %rules_of = (
    doubtful => 'SezzleeHandlerGuard undeclared',
    lenient  => 'SezzleeHandlerGuard policies=Bob',
    closed   => 'Require user bob',
    leaving  => 'Require group leaving',
    joining  => 'Require group joining',
);
my $httpd = Sezzlee::Httpd->start(expect => [qr/AH016/],
    modules => [qw(proxy proxy_http auth_basic authn_file authz_groupfile)],
    files => { users => htpasswd(qw(alice bob)), groups => "leaving: alice\n" },
    config => join "\n", 'ProxyPass /api/ ' . $backend->url('/'), <<~'CONF',
        <SezzleePolicy Bob>
            Require user bob
        </SezzleePolicy>
        <LocationMatch ^/(api|mcp)>
            AuthType Basic
            AuthName x
            AuthUserFile users
            AuthGroupFile groups
            Require valid-user
        </LocationMatch>
        <Location /status>
            SetHandler sezzlee-status
            Require local
        </Location>
        CONF
    (map {"<Location /api/$_>\n$rules_of{$_}\n</Location>"} sort keys %rules_of),
    endpoint('/mcp', 'SezzleeVisibilityCache 600',
        map {qq{SezzleeTool $_ GET /api/$_ "A tool"}} qw(fine strict twin), keys %rules_of));
my $alice = $httpd->client(headers => { basic_auth('alice') });

sub mismatches () {
    my %count = $alice->get('/status?metrics')->{body} =~ /^sezzlee_visibility_mismatch_total\{.*by="(\w+)"\} (\d+)/mg;
    return { httpd => 0, backend => 0, %count };
}

sub logged () { return [$httpd->error_log =~ m{SZ0253: /mcp: (.*?):}g] }

$alice->search;
$alice->invoke($_) for qw(fine doubtful closed joining);
is_deeply mismatches(), { httpd => 0, backend => 0 }, 'a list that was right, or in doubt, is no mismatch';

$alice->invoke($_) for qw(strict strict twin lenient);
is_deeply mismatches(), { httpd => 0, backend => 4 }, "the backend's surprises are counted";
is_deeply logged(), ['strict was listed as certain, but the backend refused a call',
    'lenient was hidden, but the backend admitted a call'], 'and logged once for each gate';
like $httpd->error_log, qr{give <Location /api/strict> a Require line}, 'with the line that mends it';

$httpd->put(groups => "joining: alice\n");
is $alice->invoke('leaving')->{error}, 'forbidden', 'a listed tool is refused';
is $alice->invoke('joining')->{status}, 200, 'a hidden one is called all the same';
is_deeply mismatches(), { httpd => 2, backend => 4 }, "httpd's are counted apart";

done_testing;
