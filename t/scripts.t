# run_script: what a script can do, and that every rule and limit binds it.
use v5.36;

use POSIX ();
use Sezzlee::Backend ();
use Sezzlee::Fixtures qw(basic_auth endpoint htpasswd);
use Sezzlee::Httpd ();
use Sezzlee::Util qw(read_file to_json wait_until);
use Test::More;

my $JSON = { 'Content-Type' => 'application/json' };
my $backend = Sezzlee::Backend->start(
    '/issues' => sub ($request, $) {
        my ($page) = $request->{query} =~ /(\d+)/;
        return [200, {}, [$page > 3 ? () : map { { label => $_ % 3 ? 'bug' : 'docs' } } 1 .. 30]];
    },
    '/exact' => [200, $JSON, '{"ids":[18446744073709551615,-9007199254740993,7],"text":"a\\"12345678901234567890"}'],
    '/large' => [200, $JSON, to_json([map { { id => $_, text => 'x' x 100 } } 1 .. 5000])],
    '/huge' => [200, $JSON, to_json(['x' x 9_000_000])],
    '/image' => [200, { 'Content-Type' => 'image/png' }, 'PNG'],
    '/silent' => sub ($, $socket) { sysread $socket, my $byte, 1; return },
);
my @TOOLS = (
    'SezzleeTool list_issues GET /api/issues?page={page:integer} "List issues"',
    'SezzleeTool close_issue PATCH /api/issues/{id:integer} "Close an issue"',
    'SezzleeTool echo GET /api/echo?n={n:integer}&tenant={tenant} "Echo"',
    'SezzleeTool purge DELETE /api/admin/all "Purge"',
    'SezzleeTool hang POST /api/silent "Hang"',
    (map { qq{SezzleeTool $_ GET /api/$_ "Read"} } qw(exact large huge image)),
    'SezzleeArgument echo tenant fill=%{REMOTE_USER}',
);

# It sends the frame that the code spells: a kind, a length and the bytes.
my $FAKE_RUNNER = <<~'PERL';
    #!/usr/bin/perl
    open my $socket, '+<&=', 0;
    read $socket, my $head, 5;
    read $socket, my $code, unpack 'xL', $head;
    $code = 'V 1 ' . keys %ENV if $code eq 'environment';
    syswrite $socket, pack 'aLa*', split ' ', $code;
    PERL

sub start (%options) {
    return Sezzlee::Httpd->start(
        scripts => 1,
        modules => [qw(proxy proxy_http auth_basic authn_file socache_shmcb)],
        files => { users => htpasswd('alice'), fake => $FAKE_RUNNER },
        expect => [qr/AH01630|AH01102|AH00898|AH01095|SZ0142/],
        %options,
        config => join "\n", 'ProxyPass /api/ ' . $backend->url . '/', <<~'CONF',
        SezzleeStore shmcb:(8000000)
        <Location />
            AuthType Basic
            AuthName api
            AuthUserFile users
            Require valid-user
        </Location>
        <Location /api/admin>
            Require all denied
        </Location>
        CONF
        endpoint('/mcp', @TOOLS, 'SezzleeScript on'),
        endpoint('/reads', @TOOLS, 'SezzleeScript readonly'),
        endpoint('/off', @TOOLS),
        endpoint('/hasty', @TOOLS, 'SezzleeScript on', 'SezzleeTimeout 2'),
        endpoint('/limited', @TOOLS, 'SezzleeScript on', 'SezzleeRateLimit 3 600'),
        $options{config} // (),
    );
}

sub alice ($httpd, $path = '/mcp') {
    return $httpd->client(endpoint => $path, headers => { basic_auth('alice') });
}

sub run ($client, $code) { return $client->call(run_script => { code => $code })->{answer} }

sub runners ($httpd) {
    return map { split ' ', eval { read_file($_) } // '' }
        map { glob "/proc/$_/task/*/children" } $httpd->children;
}

my $httpd = start();
my $agent = alice($httpd);

subtest 'it is listed only where it is on' => sub {
    my %hint = map {
        $_ => [map { $_->{annotations}{readOnlyHint} ? 'reads' : 'writes' } grep { $_->{name} eq 'run_script' }
            @{ alice($httpd, $_)->rpc('tools/list')->{json}{result}{tools} }]
    } qw(/mcp /reads /off);
    is_deeply \%hint, { '/mcp' => ['writes'], '/reads' => ['reads'], '/off' => [] }, 'with its hint';
    like alice($httpd, '/off')->rpc('tools/call', { name => 'run_script' })->{json}{error}{message},
        qr/Unknown tool/, 'and cannot be called elsewhere';
};

subtest 'values' => sub {
    is_deeply run($agent, <<~'JS'), { value => { bug => 60, docs => 30 }, calls => 4 }, 'a count over pages';
        const count = {};
        for (let page = 1; ; page++) {
          const { body } = await call("list_issues", { page });
          if (!body.length) return count;
          for (const { label } of body) count[label] = (count[label] ?? 0) + 1;
        } // to the end
        JS
    is_deeply run($agent, ''), { value => undef, calls => 0 }, 'nothing';
    is_deeply run($agent, "return [new Map([['\x{e9}', '\x{1F600}']]), new Set([1])]")->{value},
        [{ "\x{e9}" => "\x{1F600}" }, [1]], 'a Map and a Set';
    is run($agent, 'return (await Promise.all([1, 2].map(page => call("list_issues", { page })))).length')->{value},
        2, 'Promise.all';
    is $agent->call(run_script => { code => <<~'JS' })->{text},
        const { body } = await call("exact");
        return [body, (await call("echo", { n: body.ids[0] })).body.query];
        JS
        '{"calls":2,"value":[{"ids":[18446744073709551615,-9007199254740993,7],"text":"a\\"12345678901234567890"},'
        . '"n=18446744073709551615&tenant=alice"]}', 'long integers pass unchanged, and fills apply';
    is run($agent, 'return (await call("image")).body')->{value}, 'UE5H', 'an image, in base64';

    my $handle = run($agent, 'return (await call("large")).body')->{stored}{handle};
    ok $handle, 'a call gets a body over the budget, and such a value is stored';
    is run($agent, qq{return stored("$handle").length})->{value}, 5000, 'stored() gives it back';
    is run($agent, 'stored("nope")')->{cause}{error}, 'result_unavailable', '... or throws';
    is run($agent, 'return [typeof fetch, typeof setTimeout, typeof require, typeof SharedArrayBuffer].join()')
        ->{value}, join(',', ('undefined') x 4), 'there is nothing else';
};

subtest 'every rule binds its calls' => sub {
    my $error_of = 'try { await call(%s) } catch (error) { return error.error }';
    is run($agent, sprintf $error_of, $_->[0])->{value}, $_->[1], $_->[1]
        for ['"purge"', 'forbidden'], ['"nope"', 'unknown_tool'], ['"echo", { tenant: "x" }', 'unknown_argument'],
        ['7', 'invalid_type'];
    is run(alice($httpd, '/reads'), sprintf $error_of, '"close_issue", { id: 9 }')->{value}, 'not_read_only',
        'SezzleeScript readonly';
    my $limited = run(alice($httpd, '/limited'), 'for (;;) await call("echo")');
    is_deeply [$limited->{cause}{error}, $limited->{calls}], ['rate_limit_exceeded', 3], 'the rate limit';
    is run($agent, 'call("purge"); return 1')->{failedCalls}, 1, 'a failure that nobody awaited is counted';
};

subtest 'a failure tells the line, the cause and the changes' => sub {
    my $failed = run($agent, <<~'JS');
        await call("close_issue", { id: 1 });
        await call("echo");
        await call("purge");
        JS
    is delete($failed->{cause})->{error}, 'forbidden', 'the cause';
    is to_json($failed), to_json({ error => 'script_failed', message => 'A call failed', retryable => \0,
        line => 3, calls => 3, failedCalls => 1,
        changes => [{ name => 'close_issue', arguments => { id => 1 }, status => 200 }] }), 'the rest';

    for my $case (["\n\nnull.x", 3, qr/TypeError/], ["1;\n2 +* 3;\n4", 2, qr/SyntaxError/],
        ["\nif (1) {", 2, qr/SyntaxError/], ["const f = () => [f()];\nf()", 1, qr/call stack/],
        ["\nJSON.parse('{')", 2, qr/JSON/], ['throw "up"', undef, qr/"up"/],
        ['const a = []; a.push(a); return a', undef, qr/cyclic/], ['return { mean: 0 / 0 }', undef, qr/mean is NaN/],
        [qq{\nawait call("echo", { n: new Date("never") })}, 2, qr/n is Invalid Date/])
    {
        my ($code, $line, $message) = @{$case};
        my $answer = run($agent, $code);
        like $answer->{message}, $message, to_json([$code]);
        is $answer->{line}, $line, '... on its line';
    }
    my $many = $agent->call(run_script =>
        { code => 'for (let id = 0; ; id++) await call("close_issue", { id, body: { text: \'"\'.repeat(5000) } })' });
    is scalar @{ $many->{answer}{changes} }, 100, 'every change is named';
    cmp_ok length $many->{text}, '<=', 32_768, '... within the budget';
};

subtest 'limits' => sub {
    my %message_of = (
        'for (;;) try { await call("echo") } catch {}' => qr/100 calls/,
        'for (;;) try { for (;;); } catch {}' => qr/2 s of CPU/,
        'const all = []; for (;;) all.push(new Array(1e5).fill(0.5))' => qr/memory/,
        'const all = []; for (;;) all.push(new Uint8Array(1e7).fill(1))' => qr/memory/,
        'let all; for (;;) try { all = [all, new Array(500).fill(0.5)] } catch {}' => qr/128 MB of memory/,
        'await new Promise(() => {})' => qr/never settles/,
        'for (;;) await call("huge")' => qr/64 MB in all/,
        'return "x".repeat(17 << 20)' => qr/16 MB/,
        'let a = []; for (let i = 0; i < 300; i++) a = [a]; return a' => qr/nested over 256/,
        ' ' x 65_537 => qr/65536 bytes/,
        "return 1\0 + 1" => qr/NUL/,
    );
    for my $code (sort keys %message_of) {
        my $answer = run($agent, $code);
        like "$answer->{error}: $answer->{message}", qr/\Ascript_failed: .*$message_of{$code}/,
            to_json([substr $code, 0, 60]);
    }
    is_deeply [runners($httpd)], [], 'no process is left';
};

for my $mpm (qw(event worker prefork)) {
    subtest "the deadline, and a killed runner, under $mpm" => sub {
        my $server = $mpm eq 'event' ? $httpd : start(mpm => $mpm);
        my $late = run(alice($server, '/hasty'), qq{await call("close_issue", { id: 2 });\nawait call("hang")});
        like $late->{message}, qr/deadline/, 'one deadline covers the whole';
        is to_json([@{$late}{qw(line changes)}]),
            to_json([2, [{ name => 'close_issue', arguments => { id => 2 }, status => 200 },
                { name => 'hang', uncertain => \1 }]]), '... and the call under way may have happened';
        is_deeply [runners($server)], [], '... and its runner is gone';

        my $pid = open(my $answer, '-|') // die "cannot fork: $!\n";
        if (!$pid) {
            syswrite STDOUT, run(alice($server), 'for (;;);')->{message};
            POSIX::_exit(0);
        }
        my $runner = wait_until(sub { (runners($server))[0] });
        kill KILL => $runner;
        like scalar <$answer>, qr/ended without a result/, 'a killed runner';
        close $answer;
        is run(alice($server), 'return 6 * 7')->{value}, 42, 'the next script runs';
    };
}

subtest 'the runner is not trusted' => sub {
    my $server = start(expect => [qr/SZ050[12]/], env => { A_SECRET => 'of httpd' },
        config => 'SezzleeScriptRunner fake');
    my $client = alice($server);
    my $sockets = sub { return scalar grep { (readlink // '') =~ /socket/ } map { glob "/proc/$_/fd/*" } $server->children };
    run($client, 'V 1 1');
    my $before = $sockets->();

    my %message_of = (
        'x 2 {}' => qr/not JSON/, 'C 2 []' => qr/not JSON/, 'V 2 {]' => qr/not JSON/,
        'V 4000000000 1' => qr/16 MB/, 'V 9 1' => qr/ended without/,
        'N 16 {"message":"no"}' => qr/cannot run scripts/,
    );
    like run($client, $_)->{message}, $message_of{$_}, $_ for sort keys %message_of;
    like $server->error_log, qr/SZ0502.*ran nothing: no/, 'the operator is told of a missing sandbox';
    is run($client, 'environment')->{value}, 0, 'it gets no environment';
    is $sockets->(), $before, 'no socket is left';
    is_deeply [runners($server)], [], 'nor a process';
    unlink $server->path('fake');
    like run($client, '')->{message}, qr/cannot run scripts/, 'a runner that has been removed';
};

like(Sezzlee::Httpd->new(config => "SezzleeScriptRunner nowhere\n" . endpoint('/mcp', @TOOLS, 'SezzleeScript on'))
    ->check->{output}, qr/SZ0500.*nowhere/, 'a missing runner stops a start');

done_testing;
