# The status page in headless Chromium, set up as its manual says, and its
# metrics in promtool. The screenshots land in out/interop; docs/status.png is
# status-tools-1200.png after `pngquant --nofs 128`.
use v5.36;

use Interop qw(browse command github_document installed);
use List::Util qw(mesh pairgrep);
use Sezzlee::Backend;
use Sezzlee::Client;
use Sezzlee::Daemon qw(free_port);
use Sezzlee::Fixtures qw(basic_auth htpasswd openapi);
use Sezzlee::Httpd;
use Sezzlee::Util qw(from_json read_file run source_dir wait_until);
use Test::More;

my $MARKUP = q{"'><img src=x id=injected></code></table>&amp;};
my $TOOLS = '#catalog .tool';
my ($FILTER, $QUERY) = map { "[type=search][name=$_]" } qw(filter q);

my $manual = read_file(source_dir() . '/docs/reference/status.md');
my ($snippet) = $manual =~ /^```apache\n(.*?)^```/ms;
my ($page) = $manual =~ m{Open <http://127[.]0[.]0[.]1(/.*?)>};

my $backend = Sezzlee::Backend->start('/repos/o/gone' => [404, {}, {}], '/emojis' => [403, {}, {}]);
my $httpd = Sezzlee::Httpd->start(expect => [qr/SZ0101|SZ02|AH01631|AH01666/],
    modules => [qw(auth_basic authn_file authz_groupfile proxy proxy_http socache_shmcb)],
    files => {
        users => htpasswd(qw(alice bob carol)),
        groups => "developers: alice bob carol\nowners: alice\ncontractors: carol\n",
        'api.json' => read_file(github_document()),
        'markup.json' => openapi(
            "/marked$MARKUP" => { get => { operationId => 'marked', summary => $MARKUP, tags => [$MARKUP],
                parameters => [{ name => $MARKUP, in => 'query', required => \1 }] } },
            "/b$MARKUP" => { get => { parameters => [{ '$ref' => "#/$MARKUP" }] } }),
    },
    config => <<~"CONF");
    ServerName git.example.com
    UseCanonicalName On
    ProxyPass /api/ @{[ $backend->url('/') ]}
    <Location />
        AuthType Basic
        AuthName git
        AuthUserFile users
        AuthGroupFile groups
        AuthzSendForbiddenOnFailure On
        Require valid-user
    </Location>
    <Location /api/repos>
        <RequireAll>
            Require group developers
            <RequireNone>
                Require group contractors
            </RequireNone>
        </RequireAll>
    </Location>
    <Location /api/orgs>
        Require group owners
    </Location>
    <Location /api/gists>
        SezzleeHandlerGuard undeclared
    </Location>
    $snippet
    <Location /partners>
        SetHandler sezzlee
        SezzleeOpenAPI markup.json /api
    </Location>
    <LocationMatch ^/api/marked>
        Require user "<img src=x>" <i>eve
    </LocationMatch>
    CONF
my $agent = $httpd->client(headers => { basic_auth('bob') });
my @open = { open => $httpd->url($page) };

$agent->search('repository') for 1 .. 12;
$agent->invoke(repos_get => { owner => 'o', repo => $_ }) for 1 .. 30, 'gone', 'gone';
$agent->invoke($_) for qw(emojis_get meta_get);
my $answer = $agent->call(search_tools => { query => 'create an issue' })->{text};

# What each step with an `as` showed, under that name. The browser has no credential.
sub look_around (@steps) {
    my $run = browse({}, map { +{ pairgrep { $a ne 'as' } %{$_} } } @steps);
    return complaints => $run->{complaints}, mesh [map { $_->{as} // () } @steps], $run->{seen};
}

my $FITS = <<~'JS';
    [...document.querySelectorAll("html, section")].every((box) => box.scrollWidth <= box.clientWidth)
    JS
my $SIDE_BY_SIDE = <<~'JS';
    (([name, badge]) => badge.right <= innerWidth && badge.top < name.bottom && name.top < badge.bottom)(
        ["#catalog .tool", "#catalog .badge"].map((it) => document.querySelector(it).getBoundingClientRect()))
    JS

for my $width (1200, 390) {
    my $look = sub ($name) { return { screenshot => installed("status-$name-$width.png") }, { run => $FITS, as => $name } };
    my %seen = look_around({ width => $width }, @open,
        $look->('first'), { texts => '#door h2', as => 'door' },
        { click => '#callers >> text=developer' }, { texts => '.tiles b', as => 'tiles' },
        { click => '#catalog >> text=Next' }, { texts => '.pager span', as => 'range' },
        { click => '.tiles .deny >> nth=0' }, { texts => '#catalog .badge', as => 'denied' },
        { click => '.tiles a >> nth=0' }, { type => [$FILTER, 'get comment'] },
        $look->('tools'), { run => $SIDE_BY_SIDE, as => 'side_by_side' },
        { type => [$FILTER, 'GET /api/repos/{owner}/{repo}/issues/{issue_number}/comments'] },
        { texts => $TOOLS, as => 'by_route' },
        { type => [$FILTER, 'issues/list-for-repo'] },
        { click => '#views >> text=Search' }, { type => [$QUERY, 'create an issue'] },
        { texts => '#search pre', as => 'answer' }, $look->('search'),
        { click => '#views >> text=Tools' }, { texts => $TOOLS, as => 'by_id' },
        { type => ['#callers [name=user]', 'carol'] }, { click => $TOOLS },
        { texts => '#decision .badge', as => 'decision' }, { texts => '#rules li:has(.deny) code', as => 'unmet' },
        $look->('tool'),
        { click => '#views >> text=Personas' }, { type => [$FILTER, 'list issues'] },
        { texts => '#personas tr:has-text("issues_list_for_org") .badge', as => 'matrix' }, $look->('personas'),
        { click => '#views >> text=Problems' }, { texts => '#mismatches .tool', as => 'mismatch' },
        { texts => '#doubts .count', as => 'group' }, $look->('problems'),
        { click => '#doubts .count' }, { texts => $TOOLS, as => 'of_cause' },
        { click => '#views >> text=Calls' }, { texts => '#calls .tool', as => 'failing' },
        { click => '#calls th >> text=Calls' }, { texts => '#calls .tool', as => 'busy' },
        { scheme => 'dark' }, $look->('calls'));

    subtest "an operator looks around at $width px" => sub {
        my ($tools, $allowed, $unknown, $denied, @rest) = map { tr/,//dr } @{ $seen{tiles} };
        is_deeply $seen{door}, ['The endpoint itself refuses you'], 'a browser with no login is told so';
        is_deeply [$tools, $allowed + $unknown + $denied, @rest[2, 3]], [1234, 1234, 47, 3], 'the totals';
        is $allowed + $unknown, from_json($answer)->{total}, 'a persona has its agent\'s tools';
        is_deeply $seen{answer}, [$answer], 'and its answer, byte for byte';
        is_deeply $seen{range}, ['51 to 100 of 1,234'], 'tools come a page at a time';
        is_deeply $seen{denied}, [('deny') x 50], 'a total leads to its tools';
        is_deeply $seen{by_route}, ['issues_list_comments'], 'the filter finds a route as it is shown';
        is_deeply $seen{by_id}, ['issues_list_for_repo'], 'and an operation id, and outlasts a search';
        is_deeply [@seen{qw(decision unmet)}], [['deny'], ['<RequireAll>', '<RequireNone>']], 'why a user lacks a tool';
        is_deeply $seen{matrix}, [qw(deny deny allow)], 'a tool against all personas';
        is_deeply $seen{group}, ["$unknown tools"], 'undecided tools have one cause';
        is scalar @{ $seen{of_cause} }, $unknown, 'which leads to them';
        is_deeply $seen{mismatch}, ['emojis_get'], 'beside what real calls showed';
        is_deeply [@seen{qw(failing busy)}], [[qw(emojis_get repos_get meta_get)], [qw(repos_get emojis_get meta_get)]],
            'calls sort by failure rate, or by a column';
        ok $seen{side_by_side}, 'a tool and its decision are side by side';
        ok $seen{$_}, "the view '$_' fits" for qw(first tools search tool personas problems calls);
        is_deeply $seen{complaints}, [], 'the browser has no complaint';
    };
}
cmp_ok length $agent->get($page)->{body}, '<', 50_000, 'a page is small';

subtest 'text stays text' => sub {
    my $count = 0;
    my $none = sub () { return { texts => 'img, i', as => 'elements' . $count++ } };
    my %seen = look_around(@open, { click => 'text=/partners' }, $none->(),
        { texts => '#catalog td small', as => 'summary' },
        { type => ['#callers [name=user]', "<i>$MARKUP"] }, $none->(), { texts => '#catalog h2', as => 'user' },
        { click => $TOOLS }, $none->(), { texts => '#curl pre', as => 'curl' },
        { click => '#views >> text=Problems' }, $none->(), { texts => '#warnings li', as => 'warning' },
        { click => '#views >> text=Tools' }, { type => [$FILTER, $MARKUP] }, $none->(),
        { type => ['#callers [name=user]', 'alice'] }, { click => '#views >> text=Search' },
        { type => [$QUERY, "marked $MARKUP"] }, $none->(),
        { run => 'document.querySelector("[type=search]").value', as => 'query' },
        { type => ['#callers [name=ip]', $MARKUP] }, $none->());
    is_deeply $seen{summary}, [$MARKUP], 'from a document';
    like $seen{$_}[0], qr/<img src=x/, "in the $_" for qw(user curl warning);
    is $seen{query}, "marked $MARKUP", 'in a query';
    is_deeply [map { @{ $seen{$_} } } grep { /elements/ } keys %seen], [], 'and makes no element';
};

my $metrics = $httpd->put('metrics', $agent->get("$page?metrics")->{body});
is_deeply [run('sh', '-c', 'promtool check metrics <"$0"', $metrics)], [0, ''],
    'promtool has no remark';
like $agent->get("$page?metrics")->{body}, qr/^sezzlee_calls_total.*"not_found"\} 2$/m,
    'on metrics with calls in them';

my $port = free_port();
my $scraping = $httpd->put('prometheus.yml', { scrape_configs => [{
    job_name => 'sezzlee', scrape_interval => '1s', metrics_path => $page,
    static_configs => [{ targets => ['127.0.0.1:' . $httpd->port] }] }] });
my $prometheus = Sezzlee::Daemon->start(port => $port, command => [command('prometheus',
    "--config.file=$scraping", "--web.listen-address=127.0.0.1:$port",
    '--storage.tsdb.path=' . $httpd->path('tmp/prometheus'))]);
is wait_until(sub {
    Sezzlee::Client->new(port => $port)
        ->get('/api/v1/query?query=sezzlee_calls_total%7Boutcome=%22not_found%22%7D')
        ->{json}{data}{result}[0]{value}[1];
}), 2, 'Prometheus scrapes them from the page\'s own URL';

done_testing;
