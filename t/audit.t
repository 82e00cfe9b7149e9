# SezzleeAuditLog, trace context and the note sezzlee-outcome.
use v5.36;

use POSIX ();
use Sezzlee::Backend ();
use Sezzlee::Fixtures qw(basic_auth endpoint htpasswd openapi);
use Sezzlee::Httpd ();
use Sezzlee::Util qw(from_json read_file scratch_dir to_json wait_until write_file);
use Test::More;

my $TRACE_ID = '4bf92f3577b34da6a3ce929d0e0e4736';
my $PARENT = "00-$TRACE_ID-00f067aa0ba902b7-01";
my $signals = scratch_dir();
my $backend = Sezzlee::Backend->start('/silent' => sub ($, $) { wait_until(sub { -e "$signals/go" }); return });

sub posting ($name, $type, %properties) {
    return { post => { operationId => $name, requestBody => { content => {
        $type => { schema => { type => 'object', properties => \%properties } } } } } };
}

my $TEXT = { type => 'string' };
my $DOCUMENT = openapi(
    '/refunds' => posting(refund => 'application/json', amount => { type => 'number' }, note => $TEXT,
        notes => { type => 'array', items => $TEXT }, iban => $TEXT, new_password => $TEXT,
        pin => { type => 'string', format => 'password' },
        'card[pin]' => { type => 'string', writeOnly => \1 }, scan => { type => 'string', format => 'byte' },
        cards => { type => 'array', items => { type => 'object',
            properties => { holder => $TEXT, brand => $TEXT, cvc => { type => 'string', writeOnly => \1 } } } }),
    '/receipts' => posting(upload => 'multipart/form-data', file => { type => 'string', format => 'binary' }),
    map { ("/$_" => { get => { operationId => $_ } }) } qw(closed silent ping),
);

sub start ($log, %options) {
    return Sezzlee::Httpd->start(%options, scripts => 1,
        modules => [qw(proxy proxy_http auth_basic authn_file)], expect => [qr/AH01630|SZ0142|SZ0431|proxy/],
        files => { 'api.json' => $DOCUMENT, users => htpasswd('alice'), %{ $options{files} // {} } },
        config => <<~"CONF" . endpoint('/mcp', 'SezzleeOpenAPI api.json /api', "SezzleeAuditLog $log",
        ProxyPass /api/ @{[ $backend->url('/') ]}
        CustomLog logs/access.log "%L is %{sezzlee-outcome}n"
        <Location /api/closed>
            Require all denied
        </Location>
        <Location /status>
            SetHandler sezzlee-status
            Require local
        </Location>
        CONF
        'AuthType Basic', 'AuthName shop', 'AuthUserFile users', 'Require valid-user', 'SezzleeScript on',
        $options{line} // ()));
}

sub alice ($httpd) { return $httpd->client(headers => { basic_auth('alice') }) }

sub lines ($httpd, $name = 'logs/audit.log') {
    my @lines = -e $httpd->path($name) ? read_file($httpd->path($name)) =~ /(.*)\n/g : ();
    return @lines;
}

sub last_record ($httpd) { return from_json((lines($httpd))[-1]) }

sub failures ($httpd) {
    return ($httpd->client->get('/status?metrics')->{body} =~ /^sezzlee_audit\S+ (\d+)/m)[0];
}

sub traced ($client, $meta, %headers) {
    $client->with(version => '2025-11-25')->rpc('tools/call',
        { name => 'invoke_tool', arguments => { name => 'ping' }, _meta => $meta }, headers => \%headers);
    my $got = ($backend->requests)[-1]{headers};
    return { map { $_ => $got->{$_} } grep { exists $got->{$_} } qw(traceparent tracestate baggage) };
}

my $httpd = start('logs/audit.log redact=IBAN,cards.hold*');
my $alice = alice($httpd);

subtest 'a record' => sub {
    $alice->invoke(refund => \'{"amount":9999.00}', headers => { traceparent => $PARENT });
    my $record = last_record($httpd);
    like((lines($httpd))[-1], qr/"arguments":\{"amount":9999.00\}/, 'a value keeps its digits');
    like delete $record->{time}, qr/\A\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d[.]\d{3}Z\z/, 'time';
    like delete $record->{ms}, qr/\A\d+\z/, 'ms';
    my $id = delete $record->{id};
    ok $httpd->access_log(qr/\A\Q$id\E is ok\z/, 1), 'the access log has its id and outcome';
    is_deeply $record, { user => 'alice', address => '127.0.0.1', endpoint => '/mcp', tool => 'invoke_tool',
        operation => 'refund', arguments => { amount => 9999 }, outcome => 'ok', status => 200,
        trace => $TRACE_ID }, 'the rest';
    is sprintf('%o', (stat $httpd->path('logs/audit.log'))[2] & oct 7), 0, 'the file is not for all to read';
};

for my $case (
    [[invoke_tool => { name => 'closed' }], ['closed', {}, 'forbidden', 403]],
    [[invoke_tool => { name => 'refund', arguments => { amount => 'x' } }], ['refund', { amount => 'x' }, 'invalid_type']],
    [[invoke_tool => { name => 'refnd', arguments => { amount => 1 } }], ['refnd', { amount => 1 }, 'unknown_tool']],
    [[invoke_readonly => { name => 'refund' }], ['refund', {}, 'not_read_only']],
    [[no_such_tool => { a => 1 }], ['no_such_tool', { a => 1 }, 'unknown_tool']],
    [[search_tools => { query => 'refund' }], [undef, { query => 'refund' }, 'ok']],
) {
    my ($call, $wanted) = @{$case};
    $alice->rpc('tools/call', { name => $call->[0], arguments => $call->[1] });
    is_deeply [@{ last_record($httpd) }{qw(tool operation arguments outcome status)}],
        [$call->[0], @{$wanted}[0 .. 3]], "$call->[0]: $wanted->[2]";
}

subtest 'what is left out' => sub {
    my %arguments = (amount => 5, iban => 'HUSH', pin => 'HUSH', new_password => 'HUSH', scan => 'HUSH',
        note => 'HUSH' x 2000, cards => [{ brand => 'visa', holder => 'HUSH', cvc => 'HUSH' }]);
    $alice->invoke(refund => \%arguments);
    is_deeply last_record($httpd)->{arguments}, { amount => 5, note => '[8002 bytes]',
        (map { $_ => '[redacted]' } qw(iban pin new_password scan)),
        cards => [{ brand => 'visa', holder => '[redacted]', cvc => '[redacted]' }] }, 'secrets, at any depth';
    $alice->invoke(upload => { file => { name => 'a.txt', text => 'HUSH' } });
    is_deeply last_record($httpd)->{arguments}{file}, { name => 'a.txt', text => '[6 bytes]' }, "a file's content";

    delete $arguments{note};
    $alice->invoke(refnd => \%arguments);
    $alice->invoke(refund => $_) for to_json(\%arguments), { body => { pin => 'HUSH' } },
        { cards => to_json($arguments{cards}) }, { 'card[pin]' => 'HUSH' }, { card_pin => 'HUSH' };
    $alice->invoke(upload => { file => $_ }) for 'HUSH', { base64 => 'HUSH' }, to_json({ text => 'HUSH' });
    $alice->invoke(refund => $_) for '{"amount":1,"pin":"HUSH"', { cards => "[{'cvc': 'HUSH'}]" }, { pinn => 'HUSH' };
    $alice->invoke(refund => { notes => ['a=1&new_password=HUSH', 'at 12:30: a=b'],
        cards => [{ Value => 'HUSH', Name => 'DB_PASSWORD' }, { path => '/0/cvc', value => 'HUSH' }, { name => 'a', value => 1 }] });
    is_deeply last_record($httpd)->{arguments}, { notes => ['a=1&new_password=[redacted]', 'at 12:30: a=b'],
        cards => [{ Value => '[redacted]', Name => 'DB_PASSWORD' }, { path => '/0/cvc', value => '[redacted]' },
            { name => 'a', value => 1 }] }, 'a secret that is named in a text, or beside its value';
    $alice->invoke(refund => { cards => [map { { "n$_" => { password => 'HUSH' }, cvc => 'HUSH' } } 1 .. 1100] });
    $alice->call(run_script => { code => 'await call("refund", {amount: 6, pin: "HUSH"}); return 1' });
    is_deeply [map { @{ from_json($_) }{qw(tool operation)} } (lines($httpd))[-2, -1]],
        ['run_script', 'refund', 'run_script', undef], 'a script and each of its calls have a record';
    is_deeply [grep { /HUSH/ } lines($httpd)], [], 'also in a script, in a string, misplaced, renamed or for no tool';
};

subtest 'no value starts a line' => sub {
    my $before = lines($httpd);
    my $text = "a\n{\"user\":\"root\"}\r\x{85}\x{2028}\x{2029}\x{202e}\x{0}b";
    $alice->with(version => '2025-11-25')->invoke($text => { $text => $text });
    $alice->invoke(refund => \qq({\n"notes":\r\n[\n"a"\n]}));
    my @lines = splice @{ [lines($httpd)] }, $before;
    is scalar(grep { /\A[ -~]+\z/ } @lines), 2, 'two calls make two lines, of printable characters';
    is_deeply [@{ from_json($lines[0]) }{qw(operation arguments)}], [$text, { $text => $text }], '... that keep the text';
};

subtest 'trace context' => sub {
    my %context = (traceparent => $PARENT, tracestate => 'a=1, b@c=x y', baggage => 'user=a%20b;p,n=1');
    is_deeply traced($alice, \%context), \%context, 'reaches the backend';
    is last_record($httpd)->{trace}, $TRACE_ID, '... and the record';
    my $own = $PARENT =~ s/4bf9/1111/r;
    is_deeply traced($alice, \%context, traceparent => $own), { traceparent => $own, baggage => $context{baggage} },
        "the request's own parent stands, without another's state";
    my $later = "01-$TRACE_ID-00f067aa0ba902b7-01-more";
    is_deeply traced($alice, { traceparent => $later }), { traceparent => $later }, 'a later version';

    for my $parent (uc $PARENT, "$PARENT-x", "$PARENT\r\nX: 1", $PARENT =~ s/\A00/ff/r, $PARENT =~ s/$TRACE_ID/'0' x 32/er,
        $PARENT =~ s/-00f0\w+/-0000000000000000/r, '', 7) {
        is_deeply traced($alice, { traceparent => $parent, tracestate => 'a=1' }), {}, 'not ' . to_json($parent);
    }
    for my $list ("a=1\r\nX: 1", "a=1\n", 'a', '=1', "a=\x{e9}", 'a=' . 'x' x 8200, ['a=1']) {
        is_deeply traced($alice, { traceparent => $PARENT, tracestate => $list, baggage => $list }),
            { traceparent => $PARENT }, 'not ' . substr to_json($list), 0, 20;
    }
};

subtest 'limits' => sub {
    my $limited = start('logs/audit.log', line => "SezzleeTimeout 1\nSezzleeRateLimit 1 3600");
    alice($limited)->invoke('silent');
    write_file("$signals/go", '');
    is_deeply [@{ last_record($limited) }{qw(operation outcome)}], [qw(silent invoke_timeout)], 'a time-out';
    alice($limited)->invoke(refund => { pin => 'HUSH' });
    is_deeply [@{ last_record($limited) }{qw(operation outcome arguments)}],
        [qw(refund rate_limit_exceeded), { pin => '[redacted]' }], 'the rate limit';
};

my @LARGE = (refund => { notes => [('n' x 1000) x 100] });

subtest 'a program' => sub {
    my $piped = start('"|${ROOT}/keep"', files => { keep => "#!/bin/sh\nexec cat >>tmp/audit\n" });
    my @children = map { fork or do { alice($piped)->invoke(@LARGE) for 1 .. 5; POSIX::_exit(0) } } 1 .. 6;
    waitpid $_, 0 for @children;
    wait_until(sub { lines($piped, 'tmp/audit') >= 30 });
    is scalar(grep { @{ from_json($_)->{arguments}{notes} } == 100 } lines($piped, 'tmp/audit')), 30,
        'lines longer than its pipe stay whole';
    $piped->expect(qr/long lost child/)->graceful;
    alice($piped)->invoke('ping');
    ok wait_until(sub { lines($piped, 'tmp/audit') == 31 }), '... and come after a restart';
};

subtest 'a program that stops reading' => sub {
    my $stuck = start('"|${ROOT}/late"', files => { late => <<~'SH' });
        #!/bin/sh
        until [ -e tmp/go ]; do sleep 0.05; done
        exec cat >>tmp/audit
        SH
    is scalar(grep { alice($stuck)->invoke(@LARGE)->{status} == 200 } 1 .. 3), 3, 'loses no answer';
    is failures($stuck), 3, 'the lost records are counted';
    is scalar(() = $stuck->error_log =~ /SZ0431/g), 1, '... and logged once';
    $stuck->put('tmp/go', '');
    wait_until(sub { -s $stuck->path('tmp/audit') });
    alice($stuck)->invoke('ping');
    wait_until(sub { lines($stuck, 'tmp/audit') == 2 });
    is from_json((lines($stuck, 'tmp/audit'))[1])->{operation}, 'ping', 'the next record has a line of its own';
};

for my $log ('/dev/full', '|/bin/true') {
    my $broken = start(qq{"$log"})->expect(qr/AH00106/);
    is alice($broken)->invoke(@LARGE)->{status}, 200, "$log loses no answer";
    is failures($broken), 1, '... and is counted';
}

my $dead = start('"|/bin/true"')->expect(qr/AH00106/);
alice($dead)->invoke('ping');
sleep 1;
alice($dead)->invoke('ping');
is failures($dead), 1, 'a dead program is counted before its pipe is full';

like Sezzlee::Httpd->new(config => endpoint('/mcp', 'SezzleeAuditLog |rotatelogs audit'))->check->{output},
    qr/put quotes around a program/, 'a stray word';
like eval { start('/no/such/audit.log') } // $@, qr{SZ0430.*/no/such/audit.log}, 'a file that cannot be made';

done_testing;
