# Who gets the status page, and its counters. status_access.t checks its
# decisions, and t/interop/status.t looks at it with a browser and with promtool.
use v5.36;

use Sezzlee::Backend;
use Sezzlee::Fixtures qw(basic_auth htpasswd);
use Sezzlee::Httpd;
use Sezzlee::Load qw(in_parallel);
use Test::More;
use Time::HiRes qw(sleep);

my $backend = Sezzlee::Backend->start('/gone' => [404, {}, ''],
    '/slow' => sub (@) { sleep 0.3; [200, {}, {}] });
my %guard = (bare => '', granted => 'Require all granted', local => 'Require local',
    either => "Require local\nRequire all granted",
    users => "AuthType Basic\nAuthName x\nAuthUserFile users\nRequire valid-user");
my $httpd = Sezzlee::Httpd->start(mpm => 'prefork', expect => [qr/SZ0310/],
    modules => [qw(auth_basic authn_file proxy proxy_http)],
    files => { users => htpasswd(qw(alice bob)) },
    config => join('', map { "<Location /$_>\nSetHandler sezzlee-status\n$guard{$_}\n</Location>\n" }
        sort keys %guard) . <<~"CONF");
        StartServers 6
        ProxyPass / @{[ $backend->url('/') ]}
        <Location /secret>
            $guard{users}
        </Location>
        <Location /secret>
            Require user alice
        </Location>
        <Location /mcp>
            SetHandler sezzlee
            SezzleeTool get_gone GET /gone "Fetch what is gone"
            SezzleeTool get_secret GET /secret "Fetch the secret"
            SezzleeTool get_slow GET /slow "Fetch slowly"
        </Location>
        <VirtualHost *:\${PORT}>\nServerName one.example\n</VirtualHost>
        <VirtualHost *:\${PORT}>
            ServerName two.example
            <Location /private>
                SetHandler sezzlee
                SezzleeTool get_private GET /p "Fetch"
            </Location>
        </VirtualHost>
        CONF
my $client = $httpd->client;

for my $path (map { ("/$_", "/$_?metrics") } qw(bare granted either)) {
    my $response = $client->get($path);
    like "$response->{status} $response->{body}", qr/\A403 .*needs a Require line/, "$path is refused";
}
is $client->get('/users')->{status}, 401, 'a guard is enforced';
is $client->get($_)->{status}, 200, "$_ is served, despite ProxyPass /" for qw(/local /local/);
is $client->request(POST => '/local', body => '')->{status}, 405, 'it only reads';

unlike $client->get($_)->{body}, qr/private/, "$_ shows no other host's endpoint"
    for '/local', '/local?metrics';
is $client->get('/local?endpoint=/private')->{status}, 404, 'even when asked';
like $client->with(host => 'two.example')->get('/local?endpoint=%2Fprivate')->{body},
    qr/get_private/, 'its own host does';
is $client->get("/local?$_")->{status}, 200, substr("?$_", 0, 40) . ' is harmless'
    for 'catalog=-1', 'catalog=99999999999999999999', '&&=&', 'view=x&sort=x&decision=x&cause=x',
    'view=search&q=%ff%00%', 'view=search&q=' . 'x' x 5000, 'view=personas', 'user=%ff%0a&tool=get_secret';

in_parallel(5, sub ($) {
    my $agent = $httpd->client;
    ($agent->search, $agent->invoke('get_gone')) for 1 .. 20;
    $agent->load('invented');
    $agent->invoke($_) for qw(invented get_slow);
    return;
});

my $text = $client->get('/local?metrics')->{body};
is_deeply { $text =~ /^sezzlee_calls_total\{endpoint="\/mcp",(.*)\} (\d+)$/mg }, {
    'tool="search_tools",operation="",outcome="ok"' => 100,
    'tool="load_tool",operation="",outcome="unknown_tool"' => 5,
    'tool="invoke_tool",operation="",outcome="unknown_tool"' => 5,
    'tool="invoke_tool",operation="get_gone",outcome="not_found"' => 100,
    'tool="invoke_tool",operation="get_slow",outcome="ok"' => 5,
}, 'calls are counted exactly across children';
my %slow = $text =~ /get_slow.*le="(.*)"\} (\d+)$/mg;
is_deeply [@slow{qw(0.2500 30.0000 +Inf)}], [0, 5, 5], 'latency lands in its bucket';
cmp_ok +($text =~ /_sum\{.*get_slow.*\} (\S+)/)[0], '>=', 1.5, 'and in the sum';
is $client->get('/local', headers => { Accept => 'text/plain;version=0.0.4;q=0.5,*/*;q=0.1' })->{body},
    $text, 'a scrape needs no parameter';

$client->invoke('get_secret');
$client->invoke('get_secret', {}, headers => { basic_auth('alice') }) for 1 .. 3;

sub calls ($sort) {
    my (undef, undef, @rows) = split /<tr>|<\/table>.*/s, $client->get("/local?view=calls&sort=$sort")->{body};
    return map { join ' ', split ' ', s/<[^>]*>/ /gr } @rows;
}
my @rows = calls('');
like $rows[0], qr/\Aget_gone 100 not_found 100 100 100[.]0% /, 'the page has the same counts, failing tools first';
is scalar(grep { /\Aget_secret 1 unauthenticated 4 1 25[.]0% / } @rows), 1, 'a tool has one row';
my ($slow) = grep { /\Aget_slow/ } calls('mean');
my ($mean, $longest) = map { s/ ms//r =~ s/(.*) s/$1 * 1000/er } $slow =~ /([\d.]+ m?s)/g;
ok 300 <= $mean && $mean <= $longest + 50, "times are measured, not bounds: $slow";
is_deeply [map { /(\S+)/ } calls('name')],
    [qw(get_gone get_secret get_slow invoke_tool load_tool search_tools)], 'rows sort by name';
is_deeply [map { /(\S+)/ } (calls('calls'))[0, 1, -1]], [qw(get_gone search_tools get_secret)], 'and by a column';

for my $catch_all ('FallbackResource /index.html', "RewriteEngine On\nRewriteRule ^ /index.html",
    "<Location />\nRewriteEngine On\nRewriteRule !index /index.html\n</Location>") {
    my $site = Sezzlee::Httpd->start(modules => [qw(dir rewrite)],
        files => { 'htdocs/index.html' => 'app', 'htdocs/status' => 'a file' },
        config => "$catch_all\n<Location /status>\nSetHandler sezzlee-status\nRequire local\n</Location>");
    like $site->client->get('/status')->{body}, qr/This virtual host has no/,
        'served despite ' . $catch_all =~ tr/\n/ /r;
}

done_testing;
