# Large bodies: what a child buffers at once, and what it keeps afterwards.
use v5.36;

use List::Util qw(max);
use Sezzlee::Backend ();
use Sezzlee::Fixtures qw(endpoint);
use Sezzlee::Httpd ();
use Sezzlee::Load qw(in_parallel outcome tally);
use Sezzlee::Util qw(wait_until);
use Test::More;

my $MB = 1024;
my $LARGE = '[' . join(',', ('{"id":12345,"text":"' . 'x' x 978 . '"}') x 15_000) . ']';

my $backend = Sezzlee::Backend->start(
    '/counted' => [200, { 'Content-Type' => 'application/json' }, $LARGE],
    '/open'    => sub ($, $socket) {
        print {$socket} "HTTP/1.1 200 OK\r\nContent-Type: application/json\r\n\r\n", $LARGE;
        return;
    },
);

# A sanitizer has an allocator of its own, and needs terabytes of addresses.
my $is_plain = !$ENV{SEZZLEE_PRELOAD};
my $httpd = Sezzlee::Httpd->start(
    mpm     => 'event',
    modules => [qw(proxy proxy_http socache_shmcb)],
    define  => { BACKEND => $backend->url },
    files   => { 'htdocs/large.json' => $LARGE },
    wrapper => $is_plain ? ['prlimit', '--as=' . 700 * 1024 * 1024] : [],
    # Each further arena of malloc reserves 64 MB of addresses.
    env     => { MALLOC_ARENA_MAX => 2 },
    expect  => [qr/AH00484|AH10159/],
    config  => <<~'CONF' . endpoint('/mcp', 'SezzleeTimeout 120', 'SezzleeTool get POST /api/{name} "A large answer"',
    StartServers 1
    MaxRequestWorkers 25
    ProxyPass /api/ ${BACKEND}/
    CONF
        'SezzleeTool put POST /large.json "A large request"'));

sub child ($measure) { return max $httpd->kilobytes($measure) }

is $httpd->client->get('/api/counted')->{status}, 200, 'a direct request';
my $before = child('RssAnon');

my $answers = tally(in_parallel(48, sub ($number) {
    my $answer = $httpd->client(timeout => 120)->invoke(get => { name => $number % 2 ? 'counted' : 'open' });
    return $answer->{stored} ? 'stored' : outcome($answer);
}));
is_deeply $answers, { stored => 48 }, '48 calls of 15 MB all get their answer in 700 MB of addresses';

$answers = tally(in_parallel(16, sub ($) {
    my $http = $httpd->client(timeout => 120)->rpc('tools/call',
        { name => 'invoke_tool', arguments => { name => 'put', arguments => { body => { text => 'x' x 8_000_000 } } } });
    return $http->{status} =~ /200|503/ ? 'answered' : $http->{status};
}));
is_deeply $answers, { answered => 16 }, '... and so do 16 requests of 8 MB';

if ($is_plain) {
    ok wait_until(sub { child('RssAnon') < $before + 20 * $MB }, 10), 'the idle child keeps less than 20 MB more';
    note 'kept ', child('RssAnon') - $before, ' kB; the peak, with the store, was ', child('VmHWM'), ' kB';
}

done_testing;
