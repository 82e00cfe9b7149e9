# Compares what is listed with what httpd really answers, on random
# configurations. A case is one tool and one caller.
#   SEZZLEE_CASES  how many at least (3000)
#   SEZZLEE_SEED   of the first configuration (1), or "random"
use v5.36;

use List::Util qw(any none notall shuffle);
use Sezzlee::Fixtures qw(basic_auth certificate);
use Sezzlee::Httpd ();
use Sezzlee::RandomSite ();
use Test::More;

my $TOOLS_PER_ENDPOINT = 48;
my $CALLERS_PER_SITE = 6;
my @ENDPOINT_LOGINS = qw(file ldap oauth20 oauth2);

# `logins` are those of the endpoints that admit the caller.
my @PASSWORD = (logins => [qw(file ldap)]);
my @TOKEN = (logins => [qw(oauth20 oauth2)]);
my %CALLERS = (
    anonymous => {},
    red_stranger => { from => '127.0.0.2', headers => { 'X-Team' => 'red' } },
    alice => { @PASSWORD, headers => { basic_auth('alice') } },
    red_alice => { @PASSWORD, headers => { basic_auth('alice'), 'X-Team' => 'red' } },
    bob => { @PASSWORD, from => '127.0.0.2', headers => { basic_auth('bob') } },
    carol => { @PASSWORD, headers => { basic_auth('carol'), 'X-Team' => 'carol' } },
    guesser => { headers => { basic_auth('alice', 'other') } },
    reader => { @TOKEN,
        headers => { Sezzlee::RandomSite::token('KEY', sub => 'alice', scope => 'read') } },
    writer => { @TOKEN, tls => certificate(),
        headers => { Sezzlee::RandomSite::token('KEY', sub => 'bob', scope => 'write') } },
    partner => {
        headers => { Sezzlee::RandomSite::token('PARTNER_KEY', sub => 'carol', scope => 'read') } },
    certified => { tls => certificate('alice') },
    certified_bob => { @PASSWORD, tls => certificate('bob'), headers => { basic_auth('carol') } },
);

# These callers send nothing that a persona lacks.
my %PERSONAS = (anonymous => 'ip=127.0.0.1', bob => 'ip=127.0.0.2 user=bob');

my (%count, @wrong, @needless);

sub may_call ($site, @callers) {
    return grep { !($site->{resolves_names} && $CALLERS{$_}{from}) } sort @callers;
}

sub document (@tools) {
    my %paths;
    $paths{ $_->{template} }{ lc $_->{method} } =
        { operationId => $_->{name}, parameters => $_->{parameters} } for @tools;
    return { openapi => '3.0.3', info => { title => 'x', version => '1' }, paths => \%paths };
}

# Each catalog is served openly, and behind the logins of most routes.
sub add_endpoints ($site) {
    my @personas = map { "SezzleePersona $_ $PERSONAS{$_}" } may_call($site, keys %PERSONAS);
    my @tools = @{ $site->{tools} };
    for (my $n = 0; my @some = splice @tools, 0, $TOOLS_PER_ENDPOINT; $n++) {
        $site->{files}{"api$n.json"} = document(@some);
        $site->{config} .= join "\n", "<Location /mcp-$_-$n>", 'SetHandler sezzlee',
            "SezzleeOpenAPI api$n.json",
            $_ eq 'open' ? @personas : (Sezzlee::RandomSite::login($_), 'Require valid-user'), "</Location>\n"
            for 'open', @ENDPOINT_LOGINS;
    }
    return;
}

sub start_site ($seed) {
    srand $seed;
    my $site = Sezzlee::RandomSite->new(24);
    my @callers = (shuffle may_call($site, keys %CALLERS))[0 .. $CALLERS_PER_SITE - 1];
    add_endpoints($site);
    my $httpd = Sezzlee::Httpd->new(Sezzlee::RandomSite::server_options(),
        sezzlee => $seed % 2 ? 'first' : 'last', access_log => 0,
        files => $site->{files}, config => $site->{config});
    return ($httpd->start, $site, @callers);
}

sub listing ($client, $kind, $tool_count) {
    return { map { %{ $client->with(endpoint => "/mcp-$kind-$_")->visible } }
        0 .. ($tool_count - 1) / $TOOLS_PER_ENDPOINT };
}

sub ask ($client, $tool, $target) {
    my $response = $client->request($tool->{method}, $target);
    my %met = map { $_ => 1 } ($response->{headers}{'set-cookie'} // '') =~ /((?:stop|rule)\d+)=/g;
    $met{stop} = 1 if $response->{status} == 451;
    return { status => $response->{status}, met => \%met };
}

# The 301 adds a slash to the name of a directory.
sub passes ($answer) { return $answer->{status} == 200 || $answer->{status} == 301 }

# It met a refusal or redirect that another request did not.
sub is_filtered ($answer, @all) {
    return any { my $line = $_; /stop/ && notall { $_->{met}{$line} } @all } keys %{ $answer->{met} };
}

# It met a rewrite that no usual value does.
sub is_odd ($answer, @samples) {
    return any { my $line = $_; /rule/ && none { $_->{met}{$line} } @samples } keys %{ $answer->{met} };
}

sub judge ($label, $client, $tool, $verdict) {
    my ($samples, $others, $dotted) = map { [map { ask($client, $tool, $_) } @{$_}] }
        @{$tool}{qw(samples targets odd_targets)};
    my @all = (@{$samples}, @{$others}, @{$dotted});
    my $case = "$label: $tool->{method} $tool->{template} is $verdict, httpd says "
        . join ' ', map { join '/', $_->{status}, sort keys %{ $_->{met} } } @all;
    my @unfiltered = grep { !is_filtered($_, @all) } @all;
    my @usual = grep { !is_filtered($_, @all) && !is_odd($_, @{$samples}) } @{$samples}, @{$others};
    my $passing = grep { passes($_) } @usual;
    $count{cases}++;
    $count{$verdict}++;
    push @wrong, $case if $verdict eq 'allow' && $passing < @usual;
    push @wrong, $case if $verdict eq 'deny' && notall { $tool->{refusals}{ $_->{status} } } @unfiltered;
    return if $verdict ne 'unknown' || any { $_->{status} == 500 } @all;
    return if !@usual || any { $_->{status} == 451 } @usual;
    if (!$passing && any { passes($_) } @all) {
        $count{'shown for an odd value'}++;
        return;
    }
    push @needless, $case if $tool->{pure};
    $count{'unknown with one answer'}++ if !$passing || $passing == @usual;
    return;
}

# `httpd -t` has no database, so a persona may be undecided where its caller is not.
sub review_personas ($seed, $httpd, $site) {
    my $dump = $httpd->check(qw(-D DUMP_SEZZLEE_ACCESS))->{output};
    my $host = $site->{has_hosts} ? 'localhost:' . $httpd->port : '';
    for my $name (may_call($site, keys %PERSONAS)) {
        my %reviewed = $dump =~ m{^$host/mcp-open-\d+\t(\w+)\t$name\t(\w+)$}mg;
        my $client = $httpd->client(%{ $CALLERS{$name} }, host => 'localhost:' . $httpd->port);
        my $listed = listing($client, 'open', 0 + @{ $site->{tools} });
        for my $tool (@{ $site->{tools} }) {
            my ($said, $real) = ($reviewed{ $tool->{name} } // 'absent', $listed->{ $tool->{name} } // 'deny');
            push @wrong, "seed $seed, persona $name: $tool->{method} $tool->{template} is $said, not $real"
                if $said ne $real && $said ne 'unknown';
        }
    }
    return;
}

sub try_site ($seed) {
    my ($httpd, $site, @callers) = start_site($seed);
    my $tools = $site->{tools};
    review_personas($seed, $httpd, $site);
    my %clients = map { $_ => $httpd->client(%{ $CALLERS{$_} },
        $CALLERS{$_}{tls} ? (port => $httpd->port('tls')) : ()) } @callers;
    my %first = map { $_ => listing($clients{$_}, 'open', 0 + @{$tools}) } @callers;
    for my $caller (@callers) {
        my $client = $clients{$caller};
        # The second listing comes from the cache, the others from a reused login.
        for my $kind ('open', @{ $CALLERS{$caller}{logins} // [] }) {
            push @wrong, "seed $seed, $caller: another listing, behind $kind, differs"
                if !eq_hash($first{$caller}, listing($client, $kind, 0 + @{$tools}));
        }
        judge("seed $seed, $caller", $client, $_, $first{$caller}{ $_->{name} } // 'deny')
            for @{$tools};
    }
    return;
}

my $seed = $ENV{SEZZLEE_SEED} // 1;
if ($seed eq 'random') {
    $seed = 1 + int rand 1e9;
    diag "SEED=$seed";
}
try_site($seed++) while ($count{cases} // 0) < ($ENV{SEZZLEE_CASES} // 3000);

note join ', ', map { "$_: $count{$_}" } sort keys %count;
is 0 + @wrong, 0, 'no decision is wrong' or diag join "\n", splice @wrong, 0, 40;
is 0 + @needless, 0, 'no unknown where every rule reads only the caller'
    or diag join "\n", splice @needless, 0, 40;
cmp_ok $count{$_}, '>', $count{cases} / 50, "$_ is well represented" for qw(allow deny unknown);

done_testing;
