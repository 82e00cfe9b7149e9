# Each target stays silent until the test releases it, so an answer that comes
# before then can only be the deadline's.
use v5.36;

use Sezzlee::Fixtures qw(certificate endpoint test_module tool_call);
use Sezzlee::Httpd ();
use Sezzlee::Load qw(in_parallel);
use Sezzlee::Parity qw(each_mpm);
use Sezzlee::Stalls ();
use Sezzlee::Util qw(from_json to_json wait_until);
use Test::More;
use Time::HiRes qw(sleep time);

my $TIMEOUT = 0.5;

sub timed_call ($client, @call) {
    my $began = time;
    my $answer = $client->invoke(@call);
    return { %{$answer}, took => time - $began };
}

sub time_out ($httpd, $clients, $mpm) {
    my ($plain, $secure) = @{$clients}{qw(plain secure)};
    my %cases = (
        proxied => [$plain, proxied => { mark => 'silent' }],
        upload  => [$plain->with(endpoint => '/uploads'), upload => { body => { text => 'x' x 7_000_000 } }],
        balanced => [$plain, balanced => { name => 'stall' }],
        (map { ("deaf $_" => [$plain, deaf => { scheme => $_ }]) } qw(tls ajp fcgi scgi uwsgi)),
        (map { ($_ => [$plain, $_]) } qw(dripping fastcgi cgi handler), $mpm eq 'prefork' ? 'mod_php' : ()),
        'over TLS' => [$secure, 'handler'],
        $mpm eq 'prefork' ? () : ('over HTTP/2' => [$secure->with(http2 => 1), 'handler']),
    );
    my @names = sort keys %cases;
    my %answers = in_parallel(scalar @names, sub ($number) {
        my ($client, @call) = @{ $cases{ $names[$number - 1] } };
        return $names[$number - 1] => timed_call($client->with, @call);
    });
    is_deeply [$answers{$_}{error}, $answers{$_}{took} >= $TIMEOUT], ['invoke_timeout', 1], $_ for @names;
    like $answers{upload}{message}, qr/may have taken effect/, 'the answer to a change says that it may have been made';
    return;
}

sub let_go ($httpd, $stalls) {
    ok $stalls->was_let_go('silent'), 'a silent backend is let go';
    is scalar $httpd->access_log(qr/ $_->[0] -\z/, $_->[1]), $_->[1], "$_->[0]: the worker is free"
        for [proxied => 1], [balanced => 1], [upload => 1], [deaf => 5], [dripping => 1], [fastcgi => 1];
    is scalar $httpd->access_log(qr/" 504 \S+ proxied /), 1, 'the log has a time-out';

    my $patient = $httpd->client(endpoint => '/patient');
    is $patient->invoke(balanced => { name => 'echo' })->{status}, 200, 'a balancer does not blame its member';
    is $patient->invoke(quick => { name => $_ })->{body}, 'quick', "$_ still answers" for qw(quick quick.php);
    unlike $httpd->error_log, qr/silent/, 'the log of a timeout leaves out the query';
    return;
}

# What the machine adds to a call that does not wait is not the timer's.
sub punctuality ($client) {
    my @lateness = sort { $a <=> $b } map {
        timed_call($client, proxied => { mark => 'x' })->{took} - $TIMEOUT
            - timed_call($client, quick => { name => 'quick' })->{took}
    } 1 .. 5;
    cmp_ok $lateness[2], '<', $TIMEOUT / 2, 'most answers come at the deadline';
    return;
}

sub reused_connection ($httpd, $stalls) {
    my $client = $httpd->client;
    $client->get('/api/echo') for 1, 2;
    is $client->invoke(proxied => { mark => 'reused' })->{error}, 'invoke_timeout', 'a call follows direct requests';
    ok $stalls->was_let_go('reused'), '... and lets go of the connection that they used';
    return;
}

sub batches ($client) {
    my $replies = $client->request(POST => '/mcp', json => [{ jsonrpc => '2.0', id => 1, method => 'ping' },
        tool_call(2, invoke_tool => name => 'cgi'), tool_call(3, invoke_tool => name => 'fastcgi')]);
    my ($ping, $late, $rest) = @{ $replies->{json} };
    is_deeply [$ping->{result}, from_json($late->{result}{content}[0]{text})->{error}, $rest->{error}{code}],
        [{}, 'invoke_timeout', -32_603], 'a batch is answered whole';
    like $replies->{headers}{connection}, qr/\bclose\b/, 'the busy connection is not reused';

    # Each of these alone would be in time.
    $replies = $client->request(POST => '/mcp',
        json => [map { tool_call($_, invoke_tool => name => 'quick', arguments => { name => 'nap.cgi' }) } 1 .. 8]);
    like $replies->{json}[-1]{error}{message}, qr/Not run/, 'a batch has one deadline in all';
    return;
}

sub send_and_keep_open ($client, $message, @headers) {
    my ($socket, $body) = ($client->with->connection, to_json($message));
    print {$socket} join "\r\n", 'POST /patient HTTP/1.1', 'Host: localhost', 'Content-Type: application/json', @headers,
        'Content-Length: ' . length $body, '', $body;
    return $socket;
}

sub hang_ups ($httpd, $clients, $stalls, $mpm) {
    my $has_arrived = sub ($mark) { grep { ($_->{query} // '') eq "mark=$mark" } $stalls->backend->requests };
    for my $name (sort keys %{$clients}) {
        my $call = tool_call(1, invoke_tool => name => 'proxied', arguments => { mark => $name });
        $call->{params}{_meta} = { 'io.modelcontextprotocol/protocolVersion' => '2026-07-28',
            'io.modelcontextprotocol/clientCapabilities' => {} };
        my $socket = send_and_keep_open($clients->{$name}, $call,
            'MCP-Protocol-Version: 2026-07-28', 'Mcp-Method: tools/call', 'Mcp-Name: invoke_tool');
        wait_until(sub { $has_arrived->($name) });
        close $socket;
        ok $stalls->was_let_go($name), "$name: a hang-up cancels the call";
    }
    if ($mpm ne 'prefork') {
        $clients->{plain}->with(http2 => 1, endpoint => '/patient', timeout => 2)
            ->rpc('tools/call', { name => 'invoke_tool', arguments => { name => 'proxied', arguments => { mark => 'h2' } } });
        ok $stalls->was_let_go('h2'), 'HTTP/2: a hang-up cancels the call';
    }

    my $socket = send_and_keep_open($clients->{plain}, [
        map { tool_call(1, invoke_tool => name => $_->[0], arguments => $_->[1]) }
            [echo => { mark => 'before' }], [cgi => {}], [echo => { mark => 'after' }]]);
    wait_until(sub { $has_arrived->('before') });
    sleep 0.25;
    close $socket;
    sleep 0.25;
    $httpd->put('tmp/release', '');
    $httpd->access_log(qr{POST /patient}, $mpm eq 'prefork' ? 6 : 7);
    is scalar $has_arrived->('after'), 0, 'nothing new starts for a client that has gone';
    return;
}

my $pools = Sezzlee::Httpd->start(modules => [test_module('pools')],
    config => "<Location /pools>\nSetHandler pools\n</Location>\n"
        . endpoint('/mcp', 'SezzleeTool pools GET /pools "Pools"'));
is $pools->client->invoke('pools')->{body}, 'foreign:', 'a call shares no pool with the thread that may answer for it';
$pools->stop;

each_mpm sub ($mpm) {
    my $stalls = Sezzlee::Stalls->new;
    my $httpd = $stalls->site($mpm, $TIMEOUT * 1000 . 'ms', <<~'CONF');
        <IfModule mpm_prefork_module>
            StartServers 20
            MaxSpareServers 30
        </IfModule>
        <IfModule !mpm_prefork_module>
            ThreadsPerChild 50
        </IfModule>
        # With time to parse a body that is larger than a socket's buffers.
        <Location /uploads>
            SetHandler sezzlee
            SezzleeTimeout 3
            SezzleeTool upload PUT /deaf/a "A backend that does not read"
        </Location>
        CONF
    $httpd->expect(qr/http2:warn.*CLEANUP/);
    $httpd->put('htdocs/nap.cgi', "#!/bin/sh\nsleep 0.1; echo; echo\n");
    my %clients = (plain => $httpd->client,
        secure => $httpd->client(port => $httpd->port('tls'), tls => { ca => certificate()->{ca} }));

    time_out($httpd, \%clients, $mpm);
    let_go($httpd, $stalls);
    reused_connection($httpd, $stalls);
    punctuality($clients{plain}) if $mpm eq 'event';
    ok wait_until(sub { ($clients{plain}->invoke('tail')->{body} // '') eq "started\n" }, 10),
        'an open stream gives what has arrived';
    batches($clients{plain});
    hang_ups($httpd, \%clients, $stalls, $mpm);
    my $stalled = $mpm eq 'prefork' ? 2 : 3;
    is scalar $httpd->access_log(qr/" 200 \S+ handler /, $stalled), $stalled, 'a handler runs to its end, once';
};

done_testing;
