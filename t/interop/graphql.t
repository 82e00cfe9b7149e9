# The GraphQL recipe, on PostGraphile.
use v5.36;

use Applications qw(postgraphile);
use Sezzlee::Fixtures qw(basic_auth htpasswd shipped);
use Sezzlee::Httpd ();
use Sezzlee::Util qw(read_file source_dir);
use Test::More;

my ($service, $database) = postgraphile('CREATE TABLE books (id serial PRIMARY KEY, title text NOT NULL UNIQUE)');
my $httpd = Sezzlee::Httpd->start(
    shipped('recipes/graphql.conf', ':5000' => ':' . $service->port, '/etc/apache2' => '${ROOT}'),
    expect => [qr/AH01631/], files => { 'api.htpasswd' => htpasswd(qw(alice carol)),
        'graphql.yaml' => read_file(source_dir() . '/conf/recipes/graphql.yaml') });
my ($alice, $carol) = map { $httpd->client(headers => { basic_auth($_) }) } qw(alice carol);
my @ADD = (add_book => { variables => { title => 'Emma' } });

is_deeply $alice->visible, { list_books => 'allow', get_book => 'allow' }, 'alice sees the queries';
is $carol->visible->{add_book}, 'allow', 'carol sees the mutation too';
is $alice->invoke(@ADD)->{error}, 'forbidden', 'alice may not use it';
is $carol->invoke(@ADD)->{body}{data}{createBook}{book}{id}, 1, 'carol may';

my $again = $carol->call(invoke_tool => { name => $ADD[0], arguments => $ADD[1] });
ok $again->{is_error}, 'a mutation that fails is an error, though its status is 200';
like $again->{text}, qr/duplicate key/, '... with its cause';

is $alice->invoke(get_book => { variables => { id => 1 } })->{body}{data}{bookById}{title}, 'Emma', 'a query';
is $alice->call(invoke_readonly => { name => 'list_books' })->{answer}{body}{data}{allBooks}{totalCount}, 1,
    '... counts as read-only';
is $alice->invoke(get_book => { variables => { id => 1 }, query => 'mutation { deleteBookById }' })->{error},
    'unknown_argument', 'an agent cannot bring a query of its own';

done_testing;
