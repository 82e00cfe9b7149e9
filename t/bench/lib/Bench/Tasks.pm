package Bench::Tasks;

# What fourteen tasks on a real Gitea cost an agent, without and with scripts.
# With TRANSCRIPT set, every trip is printed to stderr.

use v5.36;

use Bench::Quality::Tokens qw(count_tokens);
use Bench::Report qw(progress table);
use Bench::Tasks::Agent ();
use Bench::Tasks::Forge ();
use Bench::Tasks::Plans ();
use List::Util qw(max sum);
use Sezzlee::Fixtures qw(endpoint);
use Sezzlee::Httpd ();

sub _cost ($agent) {
    my @trips = $agent->trips;
    my ($tools, @tokens) = count_tokens($agent->tools, map { @{$_}{qw(asked answered)} } @trips);
    if ($ENV{TRANSCRIPT}) {
        say {*STDERR} "> $trips[$_]{asked}\n[$tokens[2 * $_ + 1]] $trips[$_]{answered}" for keys @trips;
    }
    return { tokens => sum($tools, @tokens), trips => scalar @trips, tools => $tools, largest => max(@tokens) };
}

sub _replay ($forge, $scripts) {
    progress("tasks on Gitea, SezzleeScript $scripts");
    $forge->restore;
    my $httpd = Sezzlee::Httpd->start(scripts => 1, modules => [qw(proxy proxy_http socache_shmcb)],
        files => { 'gitea.json' => $forge->document }, expect => [qr/SZ0/],
        config => join "\n", 'AllowEncodedSlashes NoDecode', 'ProxyPass /api/ ' . $forge->url . '/api/ nocanon',
            '<Location /api/v1/admin>', 'Require all denied', '</Location>',
            endpoint('/mcp', 'SezzleeOpenAPI gitea.json', "SezzleeScript $scripts",
                'SezzleeArgument repo_* filepath allow=segments'));
    my @costs;
    for my $task (Bench::Tasks::Plans::tasks()) {
        my $agent = Bench::Tasks::Agent->new($httpd->client(headers => { $forge->login('dana') }));
        $task->[1]->($agent, $forge) or die "bench: a wrong outcome for '$task->[0]'\n";
        push @costs, _cost($agent);
    }
    return \@costs;
}

sub report () {
    progress('seeding Gitea');
    my $forge = Bench::Tasks::Forge->start;
    my @runs = map { _replay($forge, $_) } qw(off on);
    my @tasks = Bench::Tasks::Plans::tasks();
    my @rows;
    for my $index (keys @tasks) {
        push @rows, [$tasks[$index][0], map { @{ $_->[$index] }{qw(tokens trips)} } @runs];
    }
    my $over_all = sub ($combine, $measure, $run) { $combine->(map { $_->{$measure} } @{$run}) };
    table('Tasks on Gitea', ['Task', 'Tokens', 'Trips', 'Tokens, with scripts', 'Trips'], @rows,
        ['**All**', map { ($over_all->(\&sum, tokens => $_), $over_all->(\&sum, trips => $_)) } @runs],
        ['`tools/list`, which each task includes', map { ($_->[0]{tools}, '') } @runs],
        ['The largest answer', map { ($over_all->(\&max, largest => $_), '') } @runs]);
    return;
}

1;
