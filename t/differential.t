# Compares what is listed with what httpd really answers, on random
# configurations. A case is one tool and one caller.
#   SEZZLEE_CASES  how many at least (2000)
#   SEZZLEE_SEED   of the first configuration (1)
use v5.36;

use List::Util qw(all uniq);
use Sezzlee::Backend ();
use Sezzlee::Fixtures qw(basic_auth test_module);
use Sezzlee::Httpd ();
use Sezzlee::RandomSite ();
use Test::More;

my $TOOLS_PER_ENDPOINT = 48;
my %CALLERS = (
    anonymous => {},
    red_stranger => { from => '127.0.0.2', headers => { 'X-Team' => 'red' } },
    alice => { headers => { basic_auth('alice') } },
    red_alice => { headers => { basic_auth('alice'), 'X-Team' => 'red' } },
    bob => { from => '127.0.0.2', headers => { basic_auth('bob') } },
    carol => { headers => { basic_auth('carol'), 'X-Team' => 'carol' } },
    guesser => { headers => { basic_auth('alice', 'other') } },
);
my %HAS_LOGIN = map { $_ => 1 } qw(alice red_alice bob carol);

my $backend = Sezzlee::Backend->start;
my @modules = (test_module('guards'), Sezzlee::RandomSite::modules());
my (%count, @wrong, @needless);

# Each catalog is served twice: openly, and behind the login of most routes.
sub endpoints (@tools) {
    my $config = '';
    for (my $n = 0; my @some = splice @tools, 0, $TOOLS_PER_ENDPOINT; $n++) {
        my $catalog = join "\n", 'SetHandler sezzlee',
            map { qq{SezzleeTool $_->{name} $_->{method} $_->{template} "A tool"} } @some;
        $config .= <<~"CONF";
            <Location /open$n>
                $catalog
            </Location>
            <Location /closed$n>
                $catalog
                AuthType Basic
                AuthName mcp
                AuthUserFile \${ROOT}/users
                Require valid-user
            </Location>
            CONF
    }
    return $config;
}

sub start_site ($seed) {
    srand $seed;
    my $site = Sezzlee::RandomSite->new(24);
    my $httpd = Sezzlee::Httpd->new(
        modules => \@modules, sezzlee => $seed % 2 ? 'first' : 'last', access_log => 0,
        env => { GUARDS_ANSWER => 1 }, define => { BACKEND => $backend->url },
        files => $site->{files}, config => $site->{config} . endpoints(@{ $site->{tools} }));
    return ($httpd->start, $site->{tools});
}

sub listing ($client, $kind, $tool_count) {
    return { map { %{ $client->with(endpoint => "/$kind$_")->visible } }
        0 .. ($tool_count - 1) / $TOOLS_PER_ENDPOINT };
}

sub judge ($label, $tool, $verdict, @statuses) {
    my $case = "$label: $tool->{method} $tool->{template} is $verdict, httpd says @statuses";
    $count{cases}++;
    $count{$verdict}++;
    # The 301 adds a slash to the name of a directory.
    push @wrong, $case if $verdict eq 'allow' && !all { /200|301/ } @statuses;
    push @wrong, $case if $verdict eq 'deny' && !all { /40[135]|500/ } @statuses;
    return if $verdict ne 'unknown' || grep { /500/ } @statuses;
    push @needless, $case if $tool->{pure};
    $count{'unknown with one answer'}++ if 1 == uniq map { /200|301/ ? 1 : 0 } @statuses;
    return;
}

sub try_site ($seed) {
    my ($httpd, $tools) = start_site($seed);
    my %clients = map { $_ => $httpd->client(%{ $CALLERS{$_} }) } keys %CALLERS;
    my %first = map { $_ => listing($clients{$_}, 'open', 0 + @{$tools}) } sort keys %CALLERS;
    for my $caller (sort keys %CALLERS) {
        my $client = $clients{$caller};
        # The second listing comes from the cache, the third from a reused login.
        for my $kind ('open', $HAS_LOGIN{$caller} ? 'closed' : ()) {
            push @wrong, "seed $seed, $caller: another listing at /$kind differs"
                if !eq_hash($first{$caller}, listing($client, $kind, 0 + @{$tools}));
        }
        for my $tool (@{$tools}) {
            judge("seed $seed, $caller", $tool, $first{$caller}{ $tool->{name} } // 'deny',
                map { $client->request($tool->{method}, $_)->{status} } @{ $tool->{targets} });
        }
    }
    return;
}

my $seed = $ENV{SEZZLEE_SEED} // 1;
try_site($seed++) while ($count{cases} // 0) < ($ENV{SEZZLEE_CASES} // 2000);

note join ', ', map { "$_: $count{$_}" } sort keys %count;
is 0 + @wrong, 0, 'no decision is wrong' or diag join "\n", splice @wrong, 0, 20;
is 0 + @needless, 0, 'no unknown where every rule reads only the caller'
    or diag join "\n", splice @needless, 0, 20;
cmp_ok $count{$_}, '>', $count{cases} / 50, "$_ is well represented" for qw(allow deny unknown);

done_testing;
