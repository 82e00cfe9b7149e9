# Each target stays silent until the test releases it, so an answer that comes
# before then can only be the deadline's.
use v5.36;

use List::Util qw(any);
use Sezzlee::Backend ();
use Sezzlee::Fixtures qw(certificate endpoint test_module tool_call);
use Sezzlee::Httpd ();
use Sezzlee::Services qw(php_fpm);
use Sezzlee::Util qw(from_json wait_until);
use Test::More;
use Time::HiRes qw(sleep time);

my $TIMEOUT = 0.3;
my $backend = Sezzlee::Backend->start(
    '/stall' => sub ($request, $) {
        wait_until(sub { -e $request->{query} }, 600);
        return [200, {}, 'late'];
    },
    '/drip' => sub ($, $socket) {
        local $SIG{PIPE} = 'IGNORE';
        print {$socket} "HTTP/1.1 200 OK\r\n\r\n";
        sleep 0.05 while print {$socket} 'x' x 9000;
        return;
    },
);
my $fpm = php_fpm();
my $stall = test_module('stall');
my $tls = certificate('localhost');

sub start ($mpm) {
    my $is_prefork = $mpm eq 'prefork';
    return Sezzlee::Httpd->start(
        mpm     => $mpm,
        modules => [qw(proxy proxy_http proxy_fcgi ssl), $stall, $is_prefork ? qw(cgi php) : qw(cgid http2)],
        ports   => ['tls'],
        define  => { BACKEND => $backend->url, FPM => $fpm->port, CERT => $tls->{cert},
            TIMEOUT => $TIMEOUT * 1000 . 'ms' },
        expect  => [qr/SZ0142/, qr/AH01906|AH01909/],
        files   => {
            'htdocs/quick'     => 'quick',
            'htdocs/stall.cgi' => "#!/bin/sh\nuntil [ -e ../tmp/release ]; do sleep 0.05; done\necho; echo late\n",
            map { ("htdocs/$_.php" => '<?php while (!file_exists(__DIR__ . "/../tmp/release")) usleep(20000); echo "late";') }
                qw(fpm embedded),
        },
        config => <<~'CONF');
        Protocols h2 h2c http/1.1
        <IfModule mpm_prefork_module>
            StartServers 20
            MaxSpareServers 30
        </IfModule>
        ProxyPass /api/ ${BACKEND}/
        Options +ExecCGI
        <Location /stall.cgi>
            SetHandler cgi-script
        </Location>
        <Location /fpm.php>
            SetHandler proxy:fcgi://127.0.0.1:${FPM}
        </Location>
        <Location /embedded.php>
            SetHandler application/x-httpd-php
        </Location>
        <Location /handler>
            SetHandler stall
        </Location>
        <Location /mcp>
            SetHandler sezzlee
            SezzleeTimeout ${TIMEOUT}
            SezzleeTool proxied  GET /api/stall?${ROOT}/tmp/release "A silent backend"
            SezzleeTool dripping GET /api/drip "An endless response"
            SezzleeTool fastcgi  GET /fpm.php "PHP-FPM"
            SezzleeTool cgi      GET /stall.cgi "CGI"
            SezzleeTool mod_php  GET /embedded.php "mod_php"
            SezzleeTool handler  GET /handler "A C handler"
            SezzleeTool quick    GET /quick "A file"
        </Location>
        <Location /patient>
            SetHandler sezzlee
            SezzleeTool quick GET /quick "A file"
        </Location>
        <VirtualHost *:${PORT_tls}>
            SSLEngine on
            SSLCertificateFile ${CERT}
        </VirtualHost>
        CONF
}

sub timed_call ($client, $tool) {
    my $began = time;
    my $answer = $client->invoke($tool);
    return $answer, time - $began;
}

my $pools = Sezzlee::Httpd->start(modules => [test_module('pools')],
    config => "<Location /pools>\nSetHandler pools\n</Location>\n"
        . endpoint('/mcp', 'SezzleeTool pools GET /pools "Pools"'));
is $pools->client->invoke('pools')->{body}, 'foreign:', 'a call shares no pool with the thread that may answer for it';
$pools->stop;

for my $mpm (qw(event worker prefork)) {
    my $httpd = start($mpm);
    my $plain = $httpd->client;
    my $secure = $plain->with(port => $httpd->port('tls'), host => undef, tls => { ca => $tls->{ca} });
    my @cases = map { [$plain, $_, $_] } qw(proxied dripping fastcgi cgi handler), $mpm eq 'prefork' ? 'mod_php' : ();
    push @cases, [$secure, 'handler', 'over TLS'];
    push @cases, [$secure->with(http2 => 1), 'handler', 'over HTTP/2'] if $mpm ne 'prefork';

    # The watcher first goes to sleep on a much later deadline.
    is $plain->with(endpoint => '/patient')->invoke('quick')->{body}, 'quick', "$mpm: a quick call";
    for my $case (@cases) {
        my ($client, $tool, $name) = @{$case};
        my ($answer, $took) = timed_call($client, $tool);
        is_deeply [$answer->{error}, !!$answer->{retryable}, $took >= $TIMEOUT], ['invoke_timeout', 1, 1],
            sprintf '%s: %s (%.0f ms)', $mpm, $name, $took * 1000;
        like $answer->{message}, qr/may have taken effect/, '... and says so';
        is $client->with(endpoint => '/patient')->invoke('quick')->{body}, 'quick', '... and the server goes on';
    }
    # A busy machine can only add time, so one punctual answer shows the timer's own.
    ok +(any { (timed_call($plain, 'handler'))[1] <= 1.1 * $TIMEOUT } 1 .. 100), "$mpm: within 10% of the timeout";
    like $plain->call(invoke_tool => { name => 'handler' })->{http}{headers}{connection}, qr/\bclose\b/,
        "$mpm: the busy connection is not reused";

    my $replies = $plain->request(POST => '/mcp', json => [{ jsonrpc => '2.0', id => 1, method => 'ping' },
        tool_call(2, invoke_tool => name => 'handler'), tool_call(3, invoke_tool => name => 'proxied')])->{json};
    is_deeply [$replies->[0]{result}, from_json($replies->[1]{result}{content}[0]{text})->{error}, $replies->[2]{error}{code}],
        [{}, 'invoke_timeout', -32_603], "$mpm: a batch is answered whole";
    is scalar $httpd->access_log(qr/ dripping /, 1), 1, "$mpm: a target that writes is stopped";

    $httpd->put('tmp/release', '');
    is scalar $httpd->access_log(qr/" 200 \S+ $_ /, 1), 1, "$mpm: $_ ran to its end, once" for qw(proxied fastcgi cgi);
    my $root = $httpd->path;
    is scalar(grep { $_->{target} =~ /\Q$root\E/ } $backend->requests), 1, "$mpm: the backend saw one request";
    unlike $httpd->error_log, qr/release/, "$mpm: the log of a timeout leaves out the query";
}

done_testing;
