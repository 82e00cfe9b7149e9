# The shipped recipe for several nodes: two of them, a balancer and Redis.
use v5.36;

use Sezzlee::Backend;
use Sezzlee::Fixtures qw(basic_auth htpasswd openapi shipped);
use Sezzlee::Httpd;
use Sezzlee::Load qw(in_parallel outcome tally);
use Sezzlee::Services qw(redis);
use Sezzlee::Util qw(run_or_die wait_until);
use Test::More;
use Time::HiRes qw(time);

my $LIMIT = 60;
my $REDIS_PATIENCE = 0.5;
my @USERS = qw(alice bob carol dave erin frank grace heidi);
my $redis = redis('--requirepass', 'p@ss/word');
my $backend = Sezzlee::Backend->start(
    '/large' => sub (@) { [200, {}, [map { sprintf '%0100d', $_ } 1 .. 100_000]] },
    '/small' => [200, {}, { n => 1 }]);
my $document = openapi(map { ("/$_" => { get => { operationId => $_ } }) } qw(large small));

sub node ($password = 'p%40ss%2Fword') {
    return Sezzlee::Httpd->start(
        shipped('recipes/several-nodes.conf',
            '10.0.0.5:6379' => ":$password\@127.0.0.1:" . $redis->port . '/2',
            '10.0.0.10' => '127.0.0.1', 'http://127.0.0.1:8000' => $backend->url,
            '/etc/apache2/' => '', '600 60' => "$LIMIT 600"),
        files => { 'api.htpasswd' => htpasswd(@USERS), 'openapi.yaml' => $document },
        expect => [qr/SZ030[68]/]);
}

sub ask_redis (@command) {
    return run_or_die(qw(redis-cli --no-auth-warning -n 2 -a p@ss/word -p), $redis->port, @command);
}

sub as ($server, $user) { return $server->client(headers => { basic_auth($user) }) }

sub last_of ($client, $handle) {
    my $answer = $client->call(read_result => { handle => $handle, path => '/99999' })->{answer};
    return $answer->{error} // $answer->{value} + 0;
}

my @nodes = (node(), node());
my $balancer = Sezzlee::Httpd->start(shipped('recipes/several-nodes-balancer.conf',
    'http://10.0.0.11:80' => $nodes[0]->url, 'http://10.0.0.12:80' => $nodes[1]->url));

my $alice = as($balancer, 'alice');
my $began = time;
my $handle = $alice->invoke('large')->{stored}{handle};
is_deeply [map { last_of($alice, $handle) } 1, 2], [100_000, 100_000],
    'a result of 10 MB is read through either node';
is last_of(as($balancer, 'bob'), $handle), 'result_unavailable', 'by its caller alone';

is_deeply tally(in_parallel(6, sub ($) {
    my $carol = as($balancer, 'carol');
    return map { outcome($carol->search) } 1 .. 25;
})), { ok => $LIMIT, rate_limit_exceeded => 150 - $LIMIT }, 'the limit is exact across nodes';
cmp_ok scalar($_->access_log(qr/ carol /, 50)), '>=', 50, 'a node took its share' for @nodes;

my @keys = split ' ', ask_redis(KEYS => '*');
is_deeply tally(map { s/[0-9a-f]{32}\z//r } @keys),
    { 'sezzlee:rate:' => 3, 'sezzlee:result:' => 1 }, 'keys are digests';
unlike "@keys", qr/$handle/, 'none is the handle';
is_deeply [grep { $_ > 600 || $_ < 599 - (time - $began) } map { ask_redis(TTL => $_) + 0 } @keys], [],
    'all expire after ten minutes';
like ask_redis(GETRANGE => (grep { /result/ } @keys), 0, 20), qr/\AJlarge\n\["0+$/,
    'a value is the tool\'s name and the body';

ask_redis('FLUSHALL');
is outcome(as($_, 'carol')->search), 'rate_limit_exceeded',
    'a node remembers what Redis forgets' for @nodes;

ask_redis(qw(CLIENT KILL TYPE normal));
ok as($nodes[0], 'bob')->invoke('large')->{stored}, 'a closed connection is replaced unnoticed';

ask_redis(qw(CONFIG SET maxmemory 1));
is outcome(as($nodes[0], 'bob')->invoke('large')), 'response_too_large', 'a full Redis';
like $nodes[0]->error_log, qr/SZ0308: Redis refused \w+: OOM/, 'is logged';
ask_redis(qw(CONFIG SET maxmemory 0));

sub check_outage ($name, $user, $cause_outage) {
    my $client = as($nodes[0], $user);
    my $kept = $client->invoke('large')->{stored}{handle};
    is last_of($client, $kept), 100_000, 'a result is kept before the outage';

    $cause_outage->();
    is outcome($client->invoke('large')), 'response_too_large', "$name: a large answer is refused";
    my ($waits, @outcomes) = (0);
    for my $number (1 .. 40) {
        my $start = time;
        push @outcomes, outcome($number % 2 ? $client->search : $client->invoke('small'));
        $waits++ if time - $start >= $REDIS_PATIENCE;
    }
    is_deeply tally(@outcomes), { ok => 40 }, 'searches and calls go on';
    cmp_ok $waits, '<', 20, 'without each waiting for Redis';
    is last_of($client, $kept), 'result_unavailable', 'the handle is unavailable';
    is tally(map { outcome($client->search) } 1 .. 30)->{ok}, $LIMIT - 44,
        'the node keeps to the limit by itself';
    return;
}

# Once a second, so that waiting cannot use up the limit.
sub recovers ($user) {
    return wait_until(sub { sleep 1; as($nodes[0], $user)->invoke('large')->{stored} }, $LIMIT);
}

check_outage('Redis hung', 'dave', sub { kill STOP => $redis->pid });
kill CONT => $redis->pid;
ok recovers('grace'), 'results are kept again when it wakes';

check_outage('Redis down', 'erin', sub { $redis->stop });
$nodes[1]->graceful;
is outcome(as($nodes[1], 'frank')->search), 'ok', 'a node restarts without it';
$redis->launch;
ok recovers('heidi'), 'results are kept again when it is back';
is_deeply [$nodes[0]->error_log =~ /SZ030([67])/g], [6, 7, 6, 7],
    'each outage and recovery is logged once';

my $refused = node('mistaken');
is outcome(as($refused, 'frank')->invoke('large')), 'response_too_large', 'a wrong password';
like $refused->error_log, qr/SZ0306.*WRONGPASS/, 'is named as the cause';
unlike $refused->error_log, qr/mistaken/, 'and is not logged';

done_testing;
