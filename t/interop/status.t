# The status page in headless Chromium, and its metrics in promtool. The
# screenshots land in out/interop; status.png is the one in docs.
use v5.36;

use Interop qw(browse command installed);
use Sezzlee::Backend;
use Sezzlee::Client;
use Sezzlee::Daemon qw(free_port);
use Sezzlee::Fixtures qw(basic_auth htpasswd openapi);
use Sezzlee::Httpd;
use Sezzlee::Util qw(run wait_until);
use Test::More;

my $MARKUP = q{"'><img src=x id=injected></code></table>&amp;};
my $TOOLS = '#catalog td:first-child code';

my $backend = Sezzlee::Backend->start('/orders/404' => [404, {}, {}]);
my $httpd = Sezzlee::Httpd->start(expect => [qr/SZ0101|SZ02|AH01631|AH01666/],
    modules => [qw(auth_basic authn_file authz_groupfile proxy proxy_http socache_shmcb)],
    files => {
        users => htpasswd('alice', '<i>eve'), groups => "sales: alice\nadmins: carol\n",
        'large.json' => openapi(map { (sprintf('/items%05d', $_) => { get => {} }) } 1 .. 20_000),
        'markup.json' => openapi(
            "/marked$MARKUP" => { get => { operationId => 'marked', summary => $MARKUP, tags => [$MARKUP],
                parameters => [{ name => $MARKUP, in => 'query' }] } },
            '/b' => { get => { parameters => [{ '$ref' => "#/$MARKUP" }] } }),
    },
    config => <<~"CONF");
    ServerName shop.example.com
    UseCanonicalName On
    ProxyPass /api/ @{[ $backend->url('/') ]}
    <Location />
        AuthType Basic
        AuthName shop
        AuthUserFile users
        AuthGroupFile groups
        AuthzSendForbiddenOnFailure On
        Require valid-user
    </Location>
    <Location /api/orders>
        Require group sales
    </Location>
    <Location /api/admin>
        Require group admins
    </Location>
    <Location /api/receipts>
        SezzleeHandlerGuard undeclared
    </Location>
    <Location /mcp>
        SetHandler sezzlee
        SezzleeTool get_order GET /api/orders/{id:integer} "Fetch an order"
        SezzleeTool get_receipt GET /api/receipts/{id:integer} "Fetch the receipt of an order"
        SezzleeTool list_products GET /api/products "List the products on sale"
        SezzleeTool orders_audit GET /api/admin/audit "Show who changed each order"
    </Location>
    <Location /warehouse>
        SetHandler sezzlee
        SezzleeOpenAPI large.json /api
    </Location>
    <Location /partners>
        SetHandler sezzlee
        SezzleeOpenAPI markup.json /api
    </Location>
    <LocationMatch ^/api/marked>
        Require user "<img src=x>" <i>eve
    </LocationMatch>
    <Location /status>
        SetHandler sezzlee-status
    </Location>
    CONF
my %alice = basic_auth('alice');
my $agent = $httpd->client(headers => \%alice);
my @open = { open => $httpd->url('/status') };

$agent->search('order') for 1 .. 12;
$agent->invoke(get_order => { id => $_ }) for 1 .. 30, 404, 404;

subtest 'an operator looks around' => sub {
    my $run = browse(\%alice, @open,
        { texts => '.tiles b' }, { texts => '#catalog .badge' }, { texts => '#catalog .reason' },
        { type => ['[name=q]', 'fetch an order'] },
        { texts => '#search td:nth-child(2) code' }, { texts => '#search pre' },
        { screenshot => installed('status.png') },
        { scheme => 'dark' }, { width => 400 }, { screenshot => installed('status-phone.png') },
        { run => 'document.documentElement.scrollWidth' },
        { click => '.tiles .deny' }, { texts => $TOOLS });
    my ($tiles, $decisions, $reasons, $found, $exact, $width, $denied) = @{ $run->{seen} };
    is_deeply $tiles, [4, 2, 1, 1, 44, 2, 0], 'the totals';
    is_deeply $decisions, [qw(allow unknown allow deny)], 'each decision';
    is scalar(grep { /\w/ } @{$reasons}), 4, 'has a reason';
    is_deeply $found, [qw(get_order get_receipt)], 'the search box leaves out what is hidden';
    is $exact->[0], $agent->call(search_tools => { query => 'fetch an order' })->{text},
        'and shows an agent\'s answer byte for byte';
    is $width, 400, 'the page fits a phone';
    is_deeply $denied, ['orders_audit'], 'a total leads to its tools';
    is_deeply $run->{complaints}, [], 'the browser has no complaint';
};

subtest '20,000 tools' => sub {
    my $run = browse(\%alice, @open, { click => 'text=/warehouse' }, { texts => $TOOLS },
        { click => '#catalog >> text=Next' }, { texts => $TOOLS },
        { type => ['[name=filter]', 'items19'] }, { click => '#catalog >> text=Next' },
        { texts => '#catalog nav span' }, { screenshot => installed('status-large.png') },
        { type => ['[name=filter]', ' /api/ITEMS19999 '] }, { texts => $TOOLS });
    my ($first, $second, $range, $one) = @{ $run->{seen} };
    is scalar @{$first}, 100, 'come a page at a time';
    is $second->[0], 'get_items00101', 'with a link to the next';
    is_deeply $range, ['101 to 200 of 1,000'], 'which keeps the filter';
    is_deeply $one, ['get_items19999'], 'any one can be found';
    cmp_ok length $agent->get('/status?endpoint=/warehouse')->{body}, '<', 100_000, 'a page is small';
};

subtest 'text stays text' => sub {
    my $run = browse({ basic_auth('<i>eve') }, @open, { click => 'text=/partners' },
        { type => ['[name=q]', "marked $MARKUP"] }, { texts => '#search td:nth-child(3)' },
        { texts => '#catalog td small' }, { texts => '#warnings li' }, { texts => '#viewer' },
        { run => 'document.querySelector("[name=q]").value' }, { texts => 'img, i' },
        { screenshot => installed('status-markup.png') },
        { type => ['[name=filter]', $MARKUP] }, { texts => 'img, i' });
    my ($card, $summary, $warnings, $viewer, $query, @elements) = @{ $run->{seen} };
    is_deeply [@{$card}, @{$summary}], [$MARKUP, $MARKUP], 'from a document';
    like "@{$warnings}", qr/<img src=x/, 'in a warning';
    is_deeply $viewer, ['<i>eve'], 'in a user\'s name';
    is $query, "marked $MARKUP", 'in a query';
    is_deeply \@elements, [[], []], 'and makes no element';
};

my $metrics = $httpd->put('metrics', $agent->get('/status?metrics')->{body});
is_deeply [run('sh', '-c', 'promtool check metrics <"$0"', $metrics)], [0, ''],
    'promtool has no remark';
like $agent->get('/status?metrics')->{body}, qr/^sezzlee_calls_total.*"not_found"\} 2$/m,
    'on metrics with calls in them';

my $port = free_port();
my $scraping = $httpd->put('prometheus.yml', { scrape_configs => [{
    job_name => 'sezzlee', scrape_interval => '1s', metrics_path => '/status',
    basic_auth => { username => 'alice', password => 'alice-password' },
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
