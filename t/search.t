# The answers of search_tools and load_tool: their shapes, their sizes, and that
# hidden tools leave no trace in them.
use v5.36;

use Sezzlee::Fixtures qw(basic_auth endpoint htpasswd openapi);
use Sezzlee::Httpd ();
use Sezzlee::Util qw(to_json);
use Test::More;

sub document ($title, %paths) {
    return to_json({ %{ openapi(%paths) }, info => { title => $title, version => '1' } });
}

sub reading ($name, $summary, %more) {
    my $schema = { properties => { id => {}, owner => { properties => { login => {} } } } };
    return { get => { operationId => $name, summary => $summary, %more,
        responses => { 200 => { content => { 'application/json' => { schema => $schema } } } } } };
}

my @names = map {"book_$_"} 10 .. 69;
my @wordy = map { { name => "filter_by_property_$_", in => 'query' } } 1 .. 12;
my ($BOOKS, $USERS) = map {"SezzleeOpenAPI \${ROOT}/$_.json /$_"} qw(books users);
my $httpd = Sezzlee::Httpd->start(
    modules => [qw(auth_basic authn_file)],
    expect  => [qr/SZ02/],
    files   => {
        passwords => htpasswd(qw(alice bob)),
        'books.json' => document('Bookworm',
            (map { ("/$_" => reading($_, 'Get a book', tags => ['Shelf'])) } @names),
            '/readers' => reading(list_readers => 'List users')),
        'users.json' => document('Staffroom',
            '/books' => reading(book_00 => 'Get a book', tags => ['Secret']),
            '/users' => reading(list_users => 'List users')),
        'wordy.json' => document('Wordy',
            map { ("/$_" => reading($_, 'Get a book', parameters => \@wordy)) } @names),
    },
    config => <<~'CONF'
    <Location /books>
        Require all granted
    </Location>
    <Location /users>
        AuthType Basic
        AuthName test
        AuthUserFile ${ROOT}/passwords
        Require user alice
    </Location>
    CONF
        . endpoint('/mcp', $BOOKS, $USERS)
        . endpoint('/alone', $BOOKS)
        . endpoint('/named', "$BOOKS name=library")
        . endpoint('/tight', 'SezzleeOpenAPI ${ROOT}/wordy.json /books', 'SezzleeMaxResponseBytes 4096'));
my ($alice, $bob) = map { $httpd->client(headers => { basic_auth($_) }) } qw(alice bob);

sub names ($answer) { return map { $_->{name} } @{ $answer->{results} } }

subtest 'cards, and the next names' => sub {
    my $found = $bob->search('book');
    is_deeply [[names($found)], $found->{more}], [[@names[0 .. 7]], [@names[8 .. 19]]], '8 and 12';
    is_deeply [sort keys %{$found}], [qw(more results total)], 'with no tags';
    is_deeply $bob->search($_)->{tags}, ['Shelf'], "which come with the query '$_'" for '', ' ? ';
    for my $limit (1, 30) {
        $found = $bob->search('book', limit => $limit);
        is_deeply [[names($found)], $found->{more}], [[@names[0 .. $limit - 1]], undef], "limit $limit";
    }
    $found = $bob->search('book 42');
    is_deeply [[names($found)], scalar @{ $found->{more} }], [[qw(book_42 book_10 book_11)], 17],
        'weak hits are only named';
    is scalar names($bob->search('book', limit => 99)), 50, 'at most 50';
    is_deeply $bob->search('zebra'), { total => 61, results => [] }, 'nothing for what nothing answers';
};

subtest 'definitions' => sub {
    my $found = $bob->search('book', detail => 'schema');
    is_deeply $found->{results}, [map { $bob->load($_) } @names[0 .. 2]], 'three, as load_tool gives them';
    is_deeply $found->{more}, [@names[3 .. 19]], '... and the next names';
    is_deeply [@{ $bob->load('book_10') }{qw(returns outputSchema)}], ['{id owner{login}}', undef], 'an outline';
    for my $yes (\1, 'true') {
        my $full = $bob->call(load_tool => { name => 'book_10', output => $yes })->{answer};
        is_deeply [$full->{returns}, sort keys %{ $full->{outputSchema}{properties} }],
            [undef, qw(id owner)], 'or the schema';
    }
};

subtest 'as many as fit' => sub {
    my $tight = $bob->with(endpoint => '/tight');
    for my $detail (qw(card schema)) {
        my $call = $tight->call(search_tools => { query => 'book', limit => 50, detail => $detail });
        cmp_ok length $call->{text}, '<=', 4096, "$detail: within the budget";
        cmp_ok scalar names($call->{answer}), '>', 2, '... some in full';
        is_deeply [names($call->{answer}), @{ $call->{answer}{more} }], [@names[0 .. 49]], '... and the rest by name';
    }
    my $found = $tight->search('book');
    cmp_ok scalar names($found), '<', 8, 'long cards are fewer';
    is_deeply [names($found), @{ $found->{more} }], [@names[0 .. 19]], '... and the names more';
};

subtest 'several APIs' => sub {
    is_deeply +{ map { $_->{name} => $_->{api} } @{ $alice->search('list users', limit => 2)->{results} } },
        { list_readers => 'Bookworm', list_users => 'Staffroom' }, 'a card has the title';
    is $bob->with(endpoint => '/named')->search('users')->{results}[0]{api}, 'library', 'or the name';
    is +(names($alice->search('list bookworm users')))[0], 'list_readers', 'a query may name one';
    is +(names($alice->search('get a book in Staffroom')))[0], 'book_00', '... or the other';
};

subtest 'hidden means absent' => sub {
    my $alone = $bob->with(endpoint => '/alone');
    for my $query ('', 'book', 'users', 'staffroom', 'list staffroom users', 'bookworm', 'book_00') {
        for my $arguments (map { { query => $query, detail => $_ } } qw(card schema)) {
            is $bob->call(search_tools => $arguments)->{text}, $alone->call(search_tools => $arguments)->{text},
                "$arguments->{detail} for '$query'";
        }
    }
};

done_testing;
