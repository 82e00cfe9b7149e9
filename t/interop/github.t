# GitHub's API in front of a loopback backend, with rules on three of its parts.
use v5.36;

use Interop qw(answer drive github_document inspector);
use List::Util qw(sum0);
use Sezzlee::Backend;
use Sezzlee::Fixtures qw(basic_auth htpasswd);
use Sezzlee::Httpd;
use Sezzlee::Util qw(from_json read_file);
use Test::More;

my $document = github_document();
my $paths = from_json(read_file($document))->{paths};

sub operations ($pattern) {
    return sum0 map { scalar grep { /\A(?:get|put|post|patch|delete)\z/ } keys %{ $paths->{$_} } }
        grep { /$pattern/ } keys %{$paths};
}

my $backend = Sezzlee::Backend->start;
my $httpd = Sezzlee::Httpd->start(expect => [qr/AH01631|AH01666|several pages/],
    modules => [qw(auth_basic authn_file authz_groupfile proxy proxy_http)],
    files => { users => htpasswd(qw(alice bob)), groups => "developers: alice bob\nowners: alice\n" },
    config => <<~"CONF");
    ProxyPass / @{[ $backend->url('/') ]}
    <Location />
        AuthType Basic
        AuthName github
        AuthUserFile users
        AuthGroupFile groups
        AuthzSendForbiddenOnFailure On
        Require valid-user
    </Location>
    <Location /repos>
        Require group developers
    </Location>
    <Location /orgs>
        Require group owners
    </Location>
    <Location /user>
        Require user alice
    </Location>
    <Location /mcp>
        SetHandler sezzlee
        SezzleeOpenAPI $document
    </Location>
    <Location /direct>
        SetHandler sezzlee
        SezzleeOpenAPI $document
        SezzleeListMode direct
    </Location>
    CONF

my $all = operations(qr/^/);
my $for_bob = $all - operations(qr{\A/(?:orgs|user)(?:/|\z)});
is $all, 1234, 'the document has 1,234 operations';

my @calls = (
    [search_tools => { query => 'create an issue' }],
    [load_tool => { name => 'issues_create' }],
    [invoke_tool => { name => 'issues_create',
        arguments => { owner => 'octo', repo => 'cat', title => 'It squeaks', labels => ['bug'] } }],
    [load_tool => { name => 'orgs_get' }],
    [invoke_tool => { name => 'orgs_get', arguments => { org => 'octo' } }],
);

for my $case (['2025-11-25', { sdk => 'v1' }], ['2025-11-25', { sdk => 'v2', mode => 'legacy' }],
    ['2026-07-28', { sdk => 'v2', mode => { pin => '2026-07-28' } }]) {
    my ($version, $client) = @{$case};
    subtest "$client->{sdk}: $version" => sub {
        my ($alice, $bob) = map { drive($client, $httpd->url('/mcp'), \@calls, { basic_auth($_) }) }
            qw(alice bob);
        my ($found, $loaded, $created, $org_tool, $org) = map { answer($_) } @{ $alice->{results} };
        is $alice->{version}, $version, 'in that revision';
        is $found->{total}, $all, 'alice sees every operation';
        is $found->{results}[0]{name}, 'issues_create', 'finds one';
        is_deeply [sort @{ $loaded->{inputSchema}{required} }], [qw(owner repo title)], 'loads it';
        is "@{ $created->{body} }{qw(method target)}", 'POST /repos/octo/cat/issues', 'calls it';
        is_deeply from_json($created->{body}{body}), { title => 'It squeaks', labels => ['bug'] },
            'with its body';
        is_deeply [$org_tool->{name}, $org->{status}], ['orgs_get', 200], 'and reads an organization';

        ($found, undef, $created, $org_tool, $org) = map { answer($_) } @{ $bob->{results} };
        is $found->{total}, $for_bob, "bob sees $for_bob";
        is $created->{status}, 200, 'calls what he may';
        is $org_tool->{error}, 'unknown_tool', 'cannot load the rest';
        is "@{$org}{qw(error status)}", 'forbidden 403', 'and gets httpd\'s refusal for it';

        is scalar @{ drive($client, $httpd->url('/direct'), [], { basic_auth('bob') })->{tools} },
            $for_bob, 'the client accepts each of his tools when they are listed directly';
    };
}

my ($failed, $output) = inspector($httpd->url('/direct'), 'modern', { basic_auth('alice') },
    qw(tools/list --strict));
is $failed, 0, 'the Inspector finds no unportable schema' or diag substr $output, -2000;

done_testing;
