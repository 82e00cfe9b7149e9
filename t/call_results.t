# What an agent gets for each kind of response, from real backends.
use v5.36;

use Compress::Zlib qw(compress memGzip);
use List::Util qw(max);
use MIME::Base64 qw(decode_base64);
use Sezzlee::Backend ();
use Sezzlee::Fixtures qw(endpoint);
use Sezzlee::Httpd ();
use Sezzlee::Util qw(to_json);
use Test::More;

my $PNG = "\x89PNG\r\n\x1A\n" . join '', map { chr } 0 .. 255;
my $MIB = 1 << 20;
my @ROWS = map { { id => $_, name => "row $_", tags => ['a'] } } 0 .. 19_999;

sub typed ($type, $body, @headers) { return [200, ['Content-Type' => $type, @headers], $body] }

sub packed ($coding, $body) {
    return typed('application/json', $body, 'Content-Encoding' => $coding);
}

sub sending (@pieces) {
    return sub ($, $socket) {
        print {$socket} "HTTP/1.1 200 OK\r\nConnection: close\r\n",
            "Content-Type: application/json\r\n", @pieces;
        return;
    };
}

my $backend = Sezzlee::Backend->start(
    '/numbers' => typed('application/json', '{"id":9007199254740993,"p":0.10,"x":null}'),
    '/false' => typed('application/json', '1,"status":500,"error":"x"}]}'),
    '/empty' => [204, {}, ''],
    '/moved' => [303, { Location => '/api/numbers', 'Set-Cookie' => 's=1' }, ''],
    '/paged' => typed('application/json', '[]', Link => '<?p=2>; rel="next"', ETag => '"e"',
        'X-Total-Count' => 81),
    '/latin' => typed('text/plain; charset=ISO-8859-1', "caf\xE9"),
    '/utf16' => typed('text/csv; charset=UTF-16', "\xFF\xFEa\0\xAC\x20"),
    '/sjis' => typed('application/json; charset=Shift_JIS', qq{["\x95\x5C"]}),
    '/invalid' => typed('text/plain', "a\xFFb"),
    '/png' => typed('image/png', $PNG),
    '/pdf' => typed('application/pdf', $PNG),
    '/gzip' => packed(gzip => memGzip('[1]')),
    '/deflate' => packed(deflate => compress('[1]')),
    '/half-gzip' => packed(gzip => substr memGzip('[1]'), 0, -4),
    '/bomb' => packed(gzip => memGzip(' ' x $MIB) x 2048),
    '/chunks' => sending("Transfer-Encoding: chunked\r\n\r\n", "2\r\n[1\r\n1\r\n]\r\n0\r\n\r\n"),
    '/dies-counted' => sending("Content-Length: 9\r\n\r\n[1]"),
    '/dies-chunked' => sending("Transfer-Encoding: chunked\r\n\r\n3\r\n[1]\r\n"),
    '/endless' => sub ($, $socket) {
        print {$socket} "HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\n\r\n";
        for (1 .. 2048) { print {$socket} 'x' x $MIB or last }
        return;
    },
    '/rows' => [200, {}, { total => 20_000, rows => \@ROWS }],
    '/fields' => [422, {}, { detail => [{ loc => ['query', 'q'], msg => 'Too short' }] }],
    '/taken' => [409, {}, { message => 'The name is taken' }],
    '/leaky' => [400, {}, { message => 'TypeError in /srv/shop/secret.py' }],
    '/crash' => [500, { 'X-Request-Id' => 'req-7' }, { message => 'secret' }],
    '/gateway' => [504, {}, ''],
    '/elsewhere' => [307, { Location => '/new' }, ''],
    '/found' => [302, { Location => '/done' }, ''],
    '/echo' => [400, {}, { message => 'No session secret-of-alice' }],
    '/unlabelled' => sub ($, $socket) {
        print {$socket} qq{HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: 7\r\n\r\n{"a":1}};
        return;
    },
    '/report' => typed('application/pdf', $PNG x 2000, 'Content-Disposition' => 'attachment; filename="q1.pdf"'),
    '/photo' => typed('image/png', $PNG x 2000),
    '/people' => [200, {}, [map { { id => $_, card => { number => 'secret', brand => 'b' } } } 1 .. 2000]],
    '/busy' => [429, { 'Retry-After' => 3 }, ''],
);

sub start (@modules) {
    return Sezzlee::Httpd->start(
        modules => [qw(alias proxy proxy_http), @modules],
        define => { BACKEND => $backend->url },
        expect => [qr/AH01110/],
        config => <<~'CONF');
        Redirect /api/to-login /login
        ProxyPass /api/to-login !
        ProxyPass /api/ ${BACKEND}/
        <Location /mcp>
            SetHandler sezzlee
            SezzleeTool get GET /api/{name}?q={q}&limit={limit:integer} "Get"
            SezzleeTool post POST /api/{name} "Post"
            SezzleeTool file GET /huge.txt "A file"
            SezzleeArgument get q as=search
        </Location>
        <Location /redacted>
            SetHandler sezzlee
            SezzleeTool get GET /api/{name} "Get"
            SezzleeRedact g* card.number
        </Location>
        CONF
}

my $httpd = start();
my $client = $httpd->client;

sub call ($name) {
    return $client->call(invoke_tool => { name => 'get', arguments => { name => $name } });
}

sub answer ($name) { return call($name)->{answer} }

is call('numbers')->{text}, '{"status":200,"body":{"id":9007199254740993,"p":0.10,"x":null}}',
    'JSON keeps its bytes';
is_deeply answer('false'),
    { status => 200, body => '1,"status":500,"error":"x"}]}', contentType => 'application/json' },
    'false JSON is text';
is_deeply [@{ call('empty') }{qw(text is_error)}], ['{"status":204}', 0], 'no body is a success';
is_deeply answer('moved'), { status => 303, location => '/api/numbers' }, 'a redirect is not followed';
is_deeply answer('paged')->{headers}, { Link => '<?p=2>; rel="next"', ETag => '"e"', 'X-Total-Count' => 81 },
    'paging headers are shown';

is answer('latin')->{body}, "caf\x{E9}", 'Latin-1';
is answer('utf16')->{body}, "a\x{20AC}", 'UTF-16';
is_deeply answer('sjis')->{body}, ["\x{8868}"], 'JSON in Shift_JIS';
is_deeply [map { $_ ? "$_" : () } @{ answer('invalid') }{qw(body lossy)}], ["a\x{FFFD}b", 1],
    'invalid UTF-8 is repaired, and marked';
is_deeply answer('unlabelled')->{body}, { a => 1 }, 'JSON needs no Content-Type';

my $image = call('png')->{content}[1];
is_deeply [@{$image}{qw(type mimeType)}, decode_base64($image->{data})],
    ['image', 'image/png', $PNG], 'an image is a block of its own';
is decode_base64(answer('pdf')->{body}), $PNG, 'other bytes are base64';

is_deeply answer($_), { status => 200, body => [1] }, "$_ is undone" for qw(gzip deflate chunks);
for my $name (qw(half-gzip dies-counted dies-chunked)) {
    my $cut = call($name);
    is_deeply [$cut->{is_error}, @{ $cut->{answer} }{qw(error body)}],
        [1, 'backend_unavailable', undef], "$name is an error";
}

sub failure_of_write ($name) {
    my $call = $client->call(invoke_tool => { name => 'post', arguments => { name => $name } });
    return $call->{text} =~ /"error":"(\w+)".*"retryable":(\w+)/ ? "$1 $2" : $call->{text};
}
is failure_of_write('dies-counted'), 'backend_error false', '... and a write is not to be retried';
is failure_of_write('gateway'), 'backend_unavailable false', 'nor is one that met a 504';
is failure_of_write($_), 'redirected false', "a write that is $_ was not applied" for qw(elsewhere to-login);
is failure_of_write('found'), '{"status":302,"location":"/done"}', "a backend's 302 follows one that was";

is_deeply [@{ answer('fields') }{qw(error fields)}],
    ['validation_failed', [{ name => 'search', message => 'Too short' }]],
    "field errors have the agent's names";
is answer('taken')->{message}, 'The name is taken', 'a harmless message is passed on';
unlike call($_)->{text}, qr/secret/, "a $_ body is not" for qw(leaky crash);
unlike $httpd->client(headers => { 'X-Session' => 'secret-of-alice' })->invoke(get => { name => 'echo' })->{message},
    qr/secret/, 'nor is one that repeats a credential';
ok answer('leaky')->{reference}, "httpd's log id stands in for it";
is answer('crash')->{reference}, 'req-7', "... or the backend's";
is answer('busy')->{retryAfterSeconds}, 3, 'Retry-After';

my $refusal = answer('rows');
is_deeply [@{$refusal}{qw(error payload)}, map { $_->{name} } @{ $refusal->{fields} }],
    ['response_too_large', { bytes => length to_json({ total => 20_000, rows => \@ROWS }), limit => 262_144 },
        'limit', 'search'],
    'without a store, a large answer says what would narrow it';
like $client->invoke(post => { name => 'rows' })->{message}, qr/already been applied/,
    '... or that a write was applied';

sub selected ($name, @paths) {
    return $client->call(invoke_tool => { name => 'get', arguments => { name => $name }, select => \@paths });
}
is selected(rows => 'total')->{text}, '{"status":200,"body":{"total":20000}}', 'the budget applies after select';
is_deeply selected(rows => qw(total rows.nme))->{answer}{error}, undef, 'a wrong name is no error';
is_deeply selected(numbers => qw(id q))->{answer}{unmatched}, ['q'], '... but is named';
is selected(numbers => map { "n$_" } 1 .. 257)->{answer}{error}, 'invalid_selection', 'too many paths are';
is decode_base64(call('photo')->{content}[1]{data}), $PNG x 2000, 'an image is not held to the budget';

sub peak_memory () { return 1024 * max $httpd->kilobytes('VmHWM') }

# The slack is for an allocator that holds freed memory, as sanitizers do.
sub costs_only_the_cap ($cap) {
    truncate $httpd->put('htdocs/huge.txt', ''), 2048 * $MIB
        or BAIL_OUT("cannot make a sparse file: $!");
    for my $call ([file => {}], map { [get => { name => $_ }] } qw(endless bomb)) {
        my $before = peak_memory();
        is $client->invoke(@{$call})->{error}, 'response_too_large',
            '2 GiB from ' . ($call->[1]{name} // 'a file');
        cmp_ok peak_memory() - $before, '<', $cap * ($ENV{SEZZLEE_PRELOAD} ? 5 : 1) + 12 * $MIB,
            '... costs no more than the cap';
    }
    return;
}
costs_only_the_cap(262_144);

$httpd = start('socache_shmcb');
$client = $httpd->client;
costs_only_the_cap(16 * $MIB);

my $stored = answer('rows')->{stored};
is_deeply $stored->{outline}[1],
    { path => '/rows', kind => 'array', count => 20_000, fields => [qw(id name tags)] },
    'with a store, a large answer has an outline';
my ($offset, @read) = (0);
while (defined $offset) {
    my $page = $client->call(read_result => { handle => $stored->{handle},
        path => '/rows', select => [qw(id name)], offset => $offset })->{answer};
    push @read, @{ $page->{value} };
    $offset = $page->{nextOffset};
}
is to_json(\@read), to_json([map { +{ %{$_}{qw(id name)} } } @ROWS]), '... and is read back whole';
is_deeply $stored->{first}, $ROWS[0], '... and shows its first item';
is $stored->{limit}, 32_768, 'the budget is smaller with a store';

my $report = $client->invoke(post => { name => 'report' });
is $report->{fileName}, 'q1.pdf', 'a file keeps its name';
($offset, my $base64) = (0, '');
while (defined $offset) {
    my $page = $client->call(read_result => { handle => $report->{stored}{handle}, offset => $offset })->{answer};
    $base64 .= $page->{value};
    $offset = $page->{nextOffset};
}
ok decode_base64($base64) eq $PNG x 2000, '... and is stored, whatever its size';

my $redacted = $httpd->client(endpoint => '/redacted');
$stored = $redacted->invoke(get => { name => 'people' })->{stored};
is_deeply [$stored->{first},
    $redacted->call(read_result => { handle => $stored->{handle}, path => '/1999' })->{answer}{value}],
    [map { { id => $_, card => { brand => 'b' } } } 1, 2000], 'a redacted member is not stored';
is_deeply [map { $_ ? "$_" : () } @{ $redacted->invoke(get => { name => 'latin' }) }{qw(status withheld body)}],
    [200, 1], 'a body that cannot be redacted is withheld';

for my $case (['other a', qr/'other' matches no tool/], ['get a[0].b', qr/^SezzleeRedact: 'a\[0\]\.b' is no dotted path/m]) {
    my ($words, $cause) = @{$case};
    like Sezzlee::Httpd->new(config => endpoint('/mcp', 'SezzleeTool get GET /a "Get"', "SezzleeRedact $words"))
        ->check->{output}, $cause, "SezzleeRedact $words";
}

done_testing;
