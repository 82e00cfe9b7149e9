# The main job on Apache::Test's own server, through LWP. Run it with t/TEST.
use v5.36;

use Apache::Test ();
use Apache::TestRequest qw(GET POST_BODY);
use Sezzlee::Fixtures qw(basic_auth htpasswd tool_call);
use Sezzlee::Util qw(from_json to_json write_file);
use Test::More;

write_file(Apache::Test::vars('serverroot') . '/users', htpasswd(qw(alice bob)));
write_file(Apache::Test::vars('documentroot') . '/notice.txt', 'Open on Mondays');
write_file(Apache::Test::vars('documentroot') . '/private/2026.json', '{"sold":12}');

sub call ($user, $tool, %arguments) {
    my $reply = POST_BODY '/mcp', basic_auth($user),
        'Content-Type' => 'application/json',
        content => to_json(tool_call(1, $tool, %arguments));
    return from_json(from_json($reply)->{result}{content}[0]{text});
}

sub names ($user) {
    return [map { $_->{name} } @{ call($user, 'search_tools')->{results} }];
}

is_deeply names('alice'), [qw(get_notice get_report)], 'alice sees both tools';
is_deeply names('bob'), ['get_notice'], 'bob sees the public one';

is call(bob => 'invoke_tool', name => 'get_notice')->{body}, 'Open on Mondays',
    'a text file is a string';
my @report = (invoke_tool => name => 'get_report', arguments => { year => 2026 });
is_deeply call(alice => @report)->{body}, { sold => 12 }, 'a JSON file is JSON';
is call(bob => @report)->{status}, GET('/private/2026.json', basic_auth('bob'))->code,
    'bob is refused as he is without an agent';

done_testing;
