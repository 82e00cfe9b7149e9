# Calls that cannot be stopped hold at most a quarter of the workers.
use v5.36;

use Sezzlee::Load qw(in_parallel outcome tally);
use Sezzlee::Parity qw(each_mpm);
use Sezzlee::Stalls ();
use Sezzlee::Util qw(wait_until);
use Test::More;

my $WORKERS = 16;

each_mpm sub ($mpm) {
    my $stalls = Sezzlee::Stalls->new;
    my $httpd = $stalls->site($mpm, '400ms', <<~"CONF");
        MaxRequestWorkers $WORKERS
        <IfModule mpm_prefork_module>
            StartServers $WORKERS
            MaxSpareServers $WORKERS
        </IfModule>
        <IfModule !mpm_prefork_module>
            StartServers 1
            ThreadsPerChild $WORKERS
        </IfModule>
        CONF
    $httpd->expect(qr/MaxRequestWorkers|MinSpareThreads/);
    my $call = sub ($endpoint, @call) { outcome($httpd->client(endpoint => $endpoint)->invoke(@call)) };

    is_deeply tally(in_parallel(12, sub ($) { $call->('/patient', quick => { name => 'quick.cgi' }) })), { ok => 12 },
        'calls that end in time wait for each other';
    is_deeply tally(in_parallel(10, sub ($) { map { $call->('/mcp', proxied => { mark => 'x' }) } 1 .. 2 })),
        { invoke_timeout => 20 }, 'a backend that can be let go takes any number of retries';
    if ($mpm ne 'prefork') {
        $call->('/mcp', deaf => { scheme => 'full' }) for 1 .. 5;
        is scalar $httpd->access_log(qr{/deaf-full/}, 5), 5, '... even once it no longer takes connections';
    }

    is_deeply tally(in_parallel(12, sub ($) { map { $call->('/mcp', 'handler') } 1 .. 2 })),
        { invoke_timeout => 3, busy => 21 }, 'a stuck handler gets three of the four seats';
    my $refusal = $httpd->client(endpoint => '/patient')->invoke('handler');
    is_deeply [$refusal->{error}, !!$refusal->{retryable}], ['busy', 1], 'its next call does not wait';
    is $call->('/patient', quick => { name => 'quick.cgi' }), 'ok', 'a healthy script has the fourth';

    is_deeply tally(map { $call->('/mcp', 'cgi') } 1 .. 4), { invoke_timeout => 1, busy => 3 }, '... or another stuck one';
    is $call->('/patient', quick => { name => $_ }), 'ok', "$_ needs no seat" for qw(quick quick.php);
    is $httpd->client->get('/quick')->{body}, 'quick', 'the site goes on';

    $httpd->put('tmp/release', '');
    ok wait_until(sub { $call->('/patient', 'handler') eq 'ok' }), 'the seats come free with their calls';
};

done_testing;
