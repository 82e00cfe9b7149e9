# `make demo` tells its story, and `make serve` serves an API that works.
use v5.36;

use IO::Socket::INET ();
use Sezzlee::Client ();
use Sezzlee::Daemon qw(free_port);
use Sezzlee::Fixtures qw(bearer);
use Sezzlee::Util qw(from_json run source_dir wait_until);
use Test::More;

local $ENV{SEZZLEE_DEMO_PORT} = my $port = free_port();
my $demo = source_dir() . '/build/demo';

my ($status, $story) = run($demo);
is $status, 0, 'the demo succeeds' or diag $story;
like $story, qr{alice .* 7/8 results}, 'alice finds 7 of her 8 tools';
like $story, qr{bob .* 4/5 results}, 'bob 4 of his 5';
like $story, qr{carol .* 5/6 results\n.*orders_audit}, 'carol has 6, with orders_audit';
like $story, qr/get_order_receipt[?]/, 'an undecided tool is marked';

my %answer = $story =~ /^  (\w+ +\w+_tool .*)\n +([{].*)/mg;
is $answer{'bob    load_tool get_order'} =~ s/get_order/get_unicorn/r,
    $answer{'bob    load_tool get_unicorn'}, 'a hidden tool is like an invented one';
like $answer{'bob    load_tool get_order'}, qr/"unknown_tool"/, '... unknown';
like $answer{'bob    invoke_tool get_order {"id":1}'}, qr/"forbidden".*"status":403/,
    "bob's call gets the real 403";
is from_json($answer{'alice  invoke_tool get_order {"id":1}'})->{body}{product}, 'notebook',
    "alice's succeeds";
like $story, qr/"value":[{]"notebook":\d+,"pencil":\d+[}]/, 'it ends with a script';

my $server = Sezzlee::Daemon->start(command => [$demo, '--serve'], port => $port);
wait_until(sub { $server->output =~ /Ctrl-C/ });
my %token = $server->output =~ /^  (\w+) (\S+)$/mg;
my ($alice, $bob, $carol) = map {
    Sezzlee::Client->new(port => $port, headers => { Authorization => "Bearer $token{$_}" })
} qw(alice bob carol);

is from_json($server->output =~ /^([{]\n.*^[}])/ms)->{mcpServers}{shop}{headers}{Authorization},
    "Bearer $token{alice}", 'it prints a client configuration';
like +(run($demo))[1], qr/Port $port is in use/, 'a second one says why it cannot start';

is_deeply [map { $_->{name} } @{ $alice->invoke(
    create_order => { product => 'ink', quantity => 101 })->{fields} }],
    ['quantity'], 'the API validates';
my $id = $alice->invoke(create_order => { product => 'ink', quantity => 2 })->{body}{id};
$alice->invoke(add_order_note => { id => $id, text => 'Blue, please' });
is_deeply $alice->with->invoke(get_order => { id => $id })->{body},
    { id => 3, customer => 'alice', product => 'ink', quantity => 2, totalCents => 1700,
        notes => ['Blue, please'] }, '... and stores';
is_deeply $alice->invoke('summarize_my_orders')->{body}, { orders => 2, totalCents => 2960 },
    'it adds up';
is scalar @{ $alice->invoke(list_my_orders => { product => 'ink' })->{body} }, 1, 'it filters';
is $carol->invoke('orders_audit')->{body}[-1]{action}, 'note', 'it keeps an audit trail';
is $bob->invoke(get_order_receipt => { id => $id }, headers => { 'X-User' => 'alice' })->{status},
    403, "bob cannot have alice's receipt by naming her";
is $bob->rpc('tools/list', {}, headers => { bearer('k' x 64, sub => 'bob') })->{status}, 401,
    'a token under another key is refused';

$server->stop('INT');
is $server->status, 0, 'Ctrl-C ends it' or diag $server->output;
ok !IO::Socket::INET->new("127.0.0.1:$port"), '... and its httpd';

done_testing;
