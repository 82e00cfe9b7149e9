#!/usr/bin/perl
# Usage: strain.pl SECONDS
# For that long on each MPM, agents retry targets that hang, log in through
# mod_dbd, fetch large results and run scripts, while httpd is restarted on
# broken documents. A client of a static file must get every answer.
use v5.36;

use List::Util qw(max);
use Sezzlee::Fixtures qw(basic_auth endpoint htpasswd openapi);
use Sezzlee::Load qw(in_background outcome tally);
use Sezzlee::Parity qw(each_mpm);
use Sezzlee::Stalls ();
use Sezzlee::Util qw(pick read_file run_or_die scratch_dir to_json wait_until);
use Test::More;
use Time::HiRes qw(sleep time);

my ($seconds) = @ARGV;
my $WORKERS = 50;
my $DOCUMENT = to_json(openapi(map { ("/$_" => { get => { operationId => $_ } }) } qw(quick admin)));
my @BROKEN = (substr($DOCUMENT, 0, 70), $DOCUMENT =~ s/admin/staff/gr, '');
my $LARGE = '[' . join(',', ('{"id":12345,"text":"' . 'x' x 978 . '"}') x 15_000) . ']';
my @SCRIPTS = (
    ('return (await call("member", {})).body') x 8, 'await new Promise(() => {})', 'throw 1',
);

sub invoker ($endpoint, @call) {
    return sub ($client) { outcome($client->with(endpoint => $endpoint)->invoke(@call)) };
}

sub read_large ($client) {
    my $shop = $client->with(endpoint => '/shop');
    my $answer = $shop->invoke('large');
    return outcome($answer) if !$answer->{stored};
    my $page = $shop->with->call(read_result => { handle => $answer->{stored}{handle}, path => '/14999/id' })->{answer};
    return $page->{error} // ($page->{value} == 12_345 ? 'ok' : 'wrong');
}

# [processes, seconds between tries, one try, the outcomes that it may have].
# The first outcome must occur.
my %AGENTS = (
    'a hung backend' => [8, 0, invoker('/mcp', proxied => { mark => 'x' }), qw(invoke_timeout busy)],
    'hung FastCGI'   => [3, 0, invoker('/mcp', deaf => { scheme => 'fcgi' }), qw(invoke_timeout busy)],
    'a hung handler' => [3, 0.05, invoker('/mcp', 'handler'), qw(busy invoke_timeout ok)],
    'hung CGI'       => [3, 0.05, invoker('/mcp', 'cgi'), qw(busy invoke_timeout ok backend_unavailable backend_error)],
    mod_dbd          => [14, 0.05, invoker('/shop', 'member'), 'ok'],
    'large results'  => [3, 0.1, \&read_large, qw(ok busy result_unavailable)],
    searches => [1, 0.05, sub ($client) { $client->with(endpoint => '/shop')->search('member')->{total} ? 'ok' : 'wrong' }, 'ok'],
    scripts  => [2, 0.1,
        sub ($client) { outcome($client->with(endpoint => '/shop')->call(run_script => { code => pick(@SCRIPTS) })->{answer}) },
        qw(ok script_failed busy)],
    'a document that breaks' => [1, 0.05, sub ($client) { $client->with(endpoint => '/documented')->rpc('tools/list')->{status} },
        503, 200],
    'a static file' => [2, 0.01, sub ($client) { $client->with->get('/quick')->{body} eq 'quick' ? 'ok' : 'no answer' }, 'ok'],
);

sub start_site ($stalls, $mpm, $database) {
    my $httpd = $stalls->site($mpm, '500ms', <<~"CONF",
        MaxRequestWorkers $WORKERS
        <IfModule mpm_prefork_module>
            StartServers $WORKERS
            MaxSpareServers $WORKERS
        </IfModule>
        <IfModule !mpm_prefork_module>
            ServerLimit 16
        </IfModule>
        DBDriver sqlite3
        DBDParams $database
        <LocationMatch ^/(shop|members)>
            AuthType Basic
            AuthName site
            AuthBasicProvider dbd
            AuthDBDUserPWQuery "select password from users where name = %s"
            Require valid-user
        </LocationMatch>
        <Location /members>
            AuthzDBDQuery "select role from users where name = %s"
            Require dbd-group staff
        </Location>
        @{[ endpoint('/documented', 'SezzleeOpenAPI api.json /', 'SezzleeExclude path=/admin') ]}
        @{[ endpoint('/shop', 'SezzleeScript on', 'SezzleeTool member GET /members/a "For a member"',
            'SezzleeTool large GET /large.json "A large result"') ]}
        CONF
        scripts => 1, access_log => 0,
        modules => [qw(auth_basic authn_dbd authz_dbd dbd mime socache_shmcb)],
        files   => { 'api.json' => $DOCUMENT, 'htdocs/members/a' => 'a', 'htdocs/large.json' => $LARGE });
    # A restart replaces mod_cgid's daemon under its calls.
    return $httpd->expect(qr/SZ0155|MaxRequestWorkers|MinSpareThreads|\[cgid:/);
}

sub start_agents ($httpd, $until, $name) {
    my ($count, $pause, $try) = @{ $AGENTS{$name} };
    return in_background($count, sub ($number) {
        srand $number;
        my $client = $httpd->client(headers => { basic_auth('alice') }, timeout => 30);
        my %seen;
        while (time < $until) {
            $seen{ eval { $try->($client) } // $@ }++;
            sleep $pause;
        }
        return map { ($_) x $seen{$_} } keys %seen;
    });
}

# What hangs gives up now and then, as it would at httpd's Timeout.
sub restart_until ($httpd, $until) {
    for my $round (0 .. $seconds) {
        sleep 2;
        last if time > $until - 1;
        $httpd->put('api.json', $round % 2 ? $DOCUMENT : $BROKEN[$round / 2 % @BROKEN]);
        $httpd->graceful;
        next if $round % 3 != 2;
        $httpd->put('tmp/release', '');
        sleep 0.2;
        unlink $httpd->path('tmp/release');
    }
    return;
}

sub grandchildren ($httpd) {
    return map { split ' ', eval { read_file($_) } // '' } map { glob "/proc/$_/task/*/children" } $httpd->children;
}

my $dir = scratch_dir();
my (undef, $hash) = split /[:\n]/, htpasswd('alice');
run_or_die('sqlite3', "$dir/users.db",
    "create table users (name, password, role); insert into users values ('alice', '$hash', 'staff')");

each_mpm sub ($mpm) {
    my $stalls = Sezzlee::Stalls->new;
    my $httpd = start_site($stalls, $mpm, "$dir/users.db");
    my $until = time + $seconds;
    my %results = map { $_ => start_agents($httpd, $until, $_) } sort keys %AGENTS;
    restart_until($httpd, $until);

    for my $name (sort keys %AGENTS) {
        my (undef, undef, undef, @allowed) = @{ $AGENTS{$name} };
        my $seen = tally($results{$name}->());
        my $summary = join ', ', map {"$_ $seen->{$_}"} sort keys %{$seen};
        my @counts = delete @{$seen}{@allowed};
        ok $counts[0] && !%{$seen}, "$name: $summary";
    }
    $httpd->put('tmp/release', '');
    ok wait_until(sub { !grandchildren($httpd) }), 'no script is left running';
    note 'the largest idle process has ', max($httpd->kilobytes('RssAnon')), ' kB';
};

done_testing;
