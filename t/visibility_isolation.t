# What one caller sees depends on nobody else, and on no tool that is hidden.
use v5.36;

use List::Util qw(shuffle);
use Sezzlee::Daemon ();
use Sezzlee::Fixtures qw(basic_auth htpasswd);
use Sezzlee::Httpd ();
use Sezzlee::RandomSite ();
use Sezzlee::Util qw(to_json wait_until);
use Test::More;

srand($ENV{SEZZLEE_SEED} // 1);

my @USERS = qw(alice bob carol dave);
my @WORDS = qw(order invoice refund customer payment address shipment report ledger coupon);
my @VERBS = qw(list create delete update export);
my $LOGIN = <<~'CONF';
    <Location /api>
        AuthType Basic
        AuthName api
        AuthUserFile ${ROOT}/users
        AuthGroupFile ${ROOT}/groups
    </Location>
    CONF

sub words ($count) { return join ' ', (shuffle @WORDS)[0 .. $count - 1] }

sub document (@tools) {
    return { openapi => '3.0.3', info => { title => 'x', version => '1' },
        paths => { map { $_->{path} => { get => $_->{operation} } } @tools } };
}

sub endpoint ($path, $document, @more) {
    return join "\n", "<Location $path>", 'SetHandler sezzlee',
        "SezzleeOpenAPI \${ROOT}/$document.json", @more, "</Location>\n";
}

my @tools = map { +{
    path => "/api/t$_", users => { map { $_ => 1 } grep { rand() < 0.5 } @USERS },
    operation => { operationId => "$VERBS[rand @VERBS] " . words(1) . " n$_",
        summary => words(3), description => words(1 + int rand 8), tags => ["tag" . int rand 25] },
} } 1 .. 60;

sub tools_of ($user) { return grep { $_->{users}{$user} } @tools }

my $httpd = Sezzlee::Httpd->start(
    modules => [qw(auth_basic authn_file authz_groupfile)],
    files => { users => htpasswd(@USERS), groups => "staff: alice\n", 'all.json' => document(@tools),
        map { ("$_.json" => document(tools_of($_))) } @USERS },
    config => join '', $LOGIN,
        (map { "<Location $_->{path}>\nRequire user nobody @{[sort keys %{ $_->{users} }]}\n</Location>\n" } @tools),
        map { (endpoint("/$_", $_), endpoint("/$_-direct", $_, 'SezzleeListMode direct')) } 'all', @USERS);

sub client ($user, $endpoint) {
    return $httpd->client(endpoint => $endpoint, headers => { basic_auth($user) });
}

subtest 'hidden means absent, byte for byte' => sub {
    my @names = map { $_->{operation}{operationId} =~ tr/ /_/r } @tools;
    for my $user (@USERS) {
        my @requests = (
            (map { [search_tools => { query => $_, limit => 1 + int rand 50 }] }
                '', @names[0 .. 19], map { ("$VERBS[rand @VERBS] " . words($_ % 3 + 1), substr words(1), 0, -1) } 1 .. 30),
            (map { [search_tools => { query => words(1), tags => ["tag$_"], detail => 'schema' }] } 0 .. 24),
            (map { [load_tool => { name => $_ }] } @names));
        my ($whole, $cut) = map { client($user, $_) } '/all', "/$user";
        my @different = grep { $whole->call(@{$_})->{http}{body} ne $cut->call(@{$_})->{http}{body} } @requests;
        is_deeply \@different, [], "$user searches and loads as if the rest were not there";
        is $whole->search('')->{total}, scalar tools_of($user), '... which is only a part';
        is client($user, '/all-direct')->rpc('tools/list')->{body},
            client($user, "/$user-direct")->rpc('tools/list')->{body}, '... and lists';
    }
};

subtest 'callers take turns' => sub {
    my %expected = map { $_ => to_json(client($_, "/$_")->search('', limit => 50)) } @USERS;
    my $mix_ups = sub ($count) {
        my $shared = $httpd->client(endpoint => '/all');
        return scalar grep {
            my $user = $USERS[rand @USERS];
            $expected{$user} ne to_json($shared->call(search_tools => { limit => 50 },
                headers => { basic_auth($user) })->{answer});
        } 1 .. $count;
    };
    is $mix_ups->(200), 0, 'on one connection';
    my @workers = map { my $seed = $_; Sezzlee::Daemon->start(ready => sub { 1 }, code => sub {
        srand $seed;
        print {*STDERR} 'mix-ups: ' . $mix_ups->(200) . "\n";
        sleep 60;
    }) } 1 .. 6;
    for my $worker (@workers) {
        is wait_until(sub { $worker->output }, 120), "mix-ups: 0\n", 'on parallel ones';
    }
};

subtest 'a cached decision ends in time' => sub {
    $httpd->configure($LOGIN . "<Location /api>\nRequire group staff\n</Location>\n"
        . endpoint('/long', 'all', 'SezzleeVisibilityCache 600')
        . endpoint('/short', 'all', 'SezzleeVisibilityCache 1')
        . endpoint('/none', 'all', 'SezzleeVisibilityCache 0'));
    $httpd->graceful;
    my $client = client('alice', '/long');
    my $total = sub ($endpoint) {
        $client->{endpoint} = $endpoint;    # the same connection, and so the same child
        return $client->search('')->{total};
    };
    is_deeply [map { $total->($_) } qw(/long /short /none)], [60, 60, 60], 'in the group';
    $httpd->put(groups => "staff: bob\n");
    is $total->('/none'), 0, 'without a cache, at once';
    sleep 1;
    is_deeply [map { $total->($_) } qw(/long /short)], [60, 0], 'with one, after its time';
};

subtest 'loading the module changes no direct request' => sub {
    my $site = Sezzlee::RandomSite->new(12);
    # Without the module there are no policies to name.
    my $plain = sub ($text) {
        return $text =~ s/^SezzleeGuard.*//mgr =~ s{<SezzleePolicy.*?</SezzleePolicy>}{}sgr
            =~ s/sezzlee-policy \w+/valid-user/gr;
    };
    my %statuses;
    for my $order (qw(none first last)) {
        my $server = Sezzlee::Httpd->start(Sezzlee::RandomSite::server_options(), sezzlee => $order,
            files => { 'all.json' => document(@tools), map { $_ => $plain->($site->{files}{$_}) } keys %{ $site->{files} } },
            config => $plain->($site->{config}) . ($order eq 'none' ? '' : endpoint('/mcp', 'all')));
        for my $client (map { $server->client(headers => { basic_auth($_) }) } @USERS) {
            $client->search('') if $order ne 'none';
            for my $tool (@{ $site->{tools} }) {
                push @{ $statuses{$order} },
                    map { $client->request($tool->{method}, $_)->{status} } @{ $tool->{targets} };
            }
        }
    }
    is_deeply $statuses{$_}, $statuses{none}, "loaded $_" for qw(first last);
};

subtest 'nor makes any directive legal' => sub {
    for my $line ('Deny from all', 'Satisfy any', 'AuthUserFile /x', 'RewriteEngine On',
        'SSLRequireSSL', 'AllowMethods GET', 'OAuth2TokenVerify plain x') {
        my ($name) = split / /, $line;
        like +Sezzlee::Httpd->new(config => "<Location /x>\n$line\n</Location>\n")->check->{output},
            qr/Invalid command '$name'/, $line;
        ok +Sezzlee::Httpd->new(config => "<IfDirective $name>\nError yes\n</IfDirective>\n")->check->{ok},
            '... and <IfDirective> stays false';
    }
};

done_testing;
