# SezzleeConfirm. t/interop/confirmation.t has the official client.
use v5.36;
use utf8;

use POSIX ();
use Sezzlee::Backend ();
use Sezzlee::Fixtures qw(basic_auth endpoint htpasswd openapi tool_call);
use Sezzlee::Httpd ();
use Sezzlee::Services qw(redis);
use Sezzlee::Util qw(from_json run_or_die);
use Test::More;

my $backend = Sezzlee::Backend->start;
my $ID = { name => 'id', in => 'path', required => \1, schema => { type => 'string' } };
my $DOCUMENT = openapi(
    '/orders/{id}' => { parameters => [$ID],
        get => { operationId => 'get_order' },
        delete => { operationId => 'delete_order', summary => 'Delete an order' } },
    '/refunds' => { post => { operationId => 'refund',
        parameters => [{ name => 'key', in => 'query', schema => { type => 'string' } }],
        requestBody => { content => { 'application/json' => { schema => { type => 'object', required => ['unit'],
            properties => { amount => { type => 'number' }, note => { type => 'string' },
                unit => { type => 'string', default => 'EUR' } } } } } } } },
    '/receipts' => { post => { operationId => 'upload',
        requestBody => { content => { 'multipart/form-data' => { schema => { type => 'object',
            properties => { file => { type => 'string', format => 'binary' } } } } } } } },
);
my @LINES = ('SezzleeOpenAPI api.json /api', 'SezzleeConfirm method=DELETE', 'SezzleeConfirm method=POST',
    'SezzleeArgument refund key fill=operators-%{HTTP:X-Region}');

sub start ($config = '') {
    return Sezzlee::Httpd->start(scripts => 1,
        modules => [qw(proxy proxy_http auth_basic authn_file socache_shmcb)],
        files => { 'api.json' => $DOCUMENT, users => htpasswd(qw(alice bob)) },
        config => <<~"CONF" . endpoint('/mcp', @LINES, 'SezzleeScript on')
        $config
        ProxyPass /api/ @{[ $backend->url('/') ]}
        <Location />
            AuthType Basic
            AuthName shop
            AuthUserFile users
            Require valid-user
        </Location>
        CONF
        . endpoint('/direct', @LINES, 'SezzleeListMode direct'));
}

sub user ($httpd, $name, %options) {
    return $httpd->client(headers => { basic_auth($name), 'X-Region' => 'eu' }, %options);
}

sub attempt ($client, $name, $arguments, %params) {
    my $headers = delete $params{headers};
    my $modes = delete $params{modes} // {};
    return $client->rpc('tools/call', { name => $name, arguments => $arguments, %params, _meta => {
        'io.modelcontextprotocol/protocolVersion' => '2026-07-28',
        'io.modelcontextprotocol/clientCapabilities' => { elicitation => $modes },
    } }, headers => $headers // {})->{json}{result};
}

sub invoke ($client, $name, $arguments, %params) {
    return attempt($client, invoke_tool => { name => $name, arguments => $arguments }, %params);
}

sub reply ($question, $action = 'accept') {
    return requestState => $question->{requestState},
        inputResponses => { map { $_ => { action => $action } } keys %{ $question->{inputRequests} } };
}

sub message ($question) { return (values %{ $question->{inputRequests} })[0]{params}{message} }

sub outcome ($result) {
    return 'asked' if ($result->{resultType} // '') eq 'input_required';
    return from_json($result->{content}[0]{text})->{error} // 'sent';
}

sub sent ($work) { my $before = $backend->requests; $work->(); return $backend->requests - $before }

my $httpd = start();
my ($alice, $bob) = map { user($httpd, $_) } qw(alice bob);
my @DELETE = (delete_order => { id => '7' });

is outcome(invoke($alice, get_order => { id => '7' })), 'sent', 'other operations need no yes';

is sent(sub {
    my $question = invoke($alice, @DELETE);
    is message($question), qq{Allow the agent to run delete_order?\nDelete an order\n\nDELETE /api/orders/7\n  "id": "7"},
        'the question has the operation and its arguments';
    is outcome(invoke($alice, delete_order => { id => '8' }, reply($question))), 'asked', 'a yes is for those arguments';
    is outcome(invoke($bob, @DELETE, reply($question))), 'asked', '... and that caller';
    is outcome(attempt(user($httpd, 'alice', endpoint => '/direct'), @DELETE, reply($question))), 'asked',
        '... and that endpoint';
    is outcome(invoke($alice, @DELETE, requestState => $question->{requestState})), 'asked', 'the state alone is no yes';
    is outcome(invoke($alice, @DELETE, reply({ %{$question}, requestState => $_ }))), 'asked', 'nor one with another state'
        for 'f' x 32, '', undef;
    is outcome(invoke($alice, @DELETE, reply($question), headers => { 'X-Request-Id' => 2 })), 'sent', 'a yes sends it';
    is outcome(invoke($alice, @DELETE, reply($question))), 'asked', '... once';
}), 1, 'one request reached the backend';

is sent(sub {
    for my $action (qw(decline cancel)) {
        my $question = invoke($alice, @DELETE);
        is outcome(invoke($alice, @DELETE, reply($question, $action))), 'declined', $action;
        is outcome(invoke($alice, @DELETE, reply($question))), 'asked', '... ends the question';
    }
    my $old = $alice->with(version => '2025-11-25');
    is $_->invoke(@DELETE)->{error}, 'confirmation_required', 'a client that cannot ask' for $alice, $old;
    is outcome(invoke($alice, @DELETE, modes => { url => {} })), 'confirmation_required', '... or only by URL';
    is outcome(attempt($alice, invoke_readonly => { name => $DELETE[0], arguments => $DELETE[1] })),
        'not_read_only', 'invoke_readonly';
    is user($httpd, 'alice', endpoint => '/direct')->call(@DELETE)->{answer}{error}, 'confirmation_required',
        'a direct listing';
    my $batch = $alice->request(POST => '/mcp', json => [tool_call(1, invoke_tool => name => $DELETE[0],
        arguments => $DELETE[1])]);
    is outcome($batch->{json}[0]{result}), 'confirmation_required', 'a batch';
    my $script = attempt($alice, run_script => { code => 'return call("delete_order", {id: "7"}).catch(e => e.error)' },
        reply(invoke($alice, @DELETE)));
    is from_json($script->{content}[0]{text})->{value}, 'confirmation_required', "a script, even with another call's yes";
}), 0, 'none of these reached the backend';

subtest 'what is shown and bound' => sub {
    my @refund = (refund => \qq({"amount":9999.00,"note":"a\\nDELETE /x \xe2\x80\xae\xe2\x80\xa8\xf3\xa0\x81\x81 \xc3\xa9"}));
    my $question = invoke($alice, @refund);
    is message($question) =~ s/.*\n\n//sr,
        qq{POST /api/refunds\n  "amount": 9999.00\n  "note": "a\\nDELETE /x \\u202e\\u2028\\udb40\\udc41 é"\n  "unit": "EUR"},
        "values keep their digits, start no line and hide nothing; a default is shown, and the operator's own is not";
    is outcome(invoke($alice, @refund, reply($question), headers => { 'X-Region' => 'us' })), 'asked',
        'a filled value is bound too';

    my @upload = (upload => { file => { name => 'a.txt', text => 'first' } });
    $question = invoke($alice, @upload);
    like message($question), qr/"file": \{"name":"a.txt","text":"\[7 bytes\]"\}/, 'a file is shown by name and size';
    is outcome(invoke($alice, upload => { file => { name => 'a.txt', text => 'other' } }, reply($question))),
        'asked', '... and bound by its content';
    is outcome(invoke($alice, @upload, reply($question))), 'sent', '... but not by its boundary';
};

subtest 'several nodes' => sub {
    my $redis = redis();
    my @cli = ('redis-cli', '-p', $redis->port);
    my @nodes = map { start('SezzleeStore redis:127.0.0.1:' . $redis->port)->expect(qr/SZ0420|SZ03/) } 1, 2;
    my $question = invoke(user($nodes[0], 'alice'), @DELETE);

    is sent(sub {
        my @children = map {
            fork or POSIX::_exit(!invoke(user($nodes[$_ % 2], 'alice'), @DELETE, reply($question)));
        } 1 .. 8;
        waitpid $_, 0 for @children;
    }), 1, 'of eight uses of one yes at once, one is sent';

    run_or_die(@cli, 'flushall');
    $question = invoke(user($nodes[0], 'alice'), @DELETE);
    my ($key) = split /\n/, run_or_die(@cli, '--scan');
    my $seconds = run_or_die(@cli, 'ttl', $key);
    ok $seconds > 0 && $seconds <= 300, 'a question lasts five minutes';
    run_or_die(@cli, 'pexpire', $key, 0);
    is outcome($question = invoke(user($nodes[1], 'alice'), @DELETE, reply($question))), 'asked', '... and is then asked again';
    is outcome(invoke(user($nodes[0], 'alice'), @DELETE, reply($question))), 'sent', 'one node asks, and another sends';

    $question = invoke(user($nodes[0], 'alice'), @DELETE);
    $redis->stop;
    is outcome(invoke(user($nodes[0], 'alice'), @DELETE, reply($question))), 'busy', 'with the store down, nothing is sent';
};

for my $case (
    ['SezzleeConfirm name=delete_ordr', qr/test.conf:4: SezzleeConfirm matches no tool/, 'socache_shmcb'],
    ['SezzleeConfirm verb=DELETE', qr/line 4 .*verb=DELETE/s, 'socache_shmcb'],
    ['SezzleeConfirm method=DELETE', qr/needs a store/],
) {
    my ($line, $cause, @modules) = @{$case};
    my $check = Sezzlee::Httpd->new(modules => \@modules, files => { 'api.json' => $DOCUMENT },
        config => endpoint('/mcp', $LINES[0], $line))->check;
    like $check->{ok} ? '' : $check->{output}, $cause, "$line stops start-up";
}

done_testing;
