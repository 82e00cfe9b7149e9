# Personas, the two dumps, and the recipe that compares one of them in CI.
use v5.36;

use Sezzlee::Backend ();
use Sezzlee::Fixtures qw(basic_auth bearer certificate endpoint htpasswd key_pair tls_host);
use Sezzlee::Httpd ();
use Sezzlee::Services qw(slapd);
use Sezzlee::Util qw(run source_dir);
use Test::More;

my $KEY = key_pair();
my $backend = Sezzlee::Backend->start;
my $BASIC = "AuthType Basic\nAuthName x\nAuthUserFile users\nAuthGroupFile groups";

# Each route is `name => rules`, and gives the tool GET /api/name.
sub config ($routes, @endpoint) {
    my @names = sort keys %{$routes};
    return join "\n", 'ProxyPass /api/ ' . $backend->url('/'),
        (map {"<Location /api/$_>\n$routes->{$_}\n</Location>"} @names),
        endpoint('/mcp', @endpoint, map {qq{SezzleeTool $_ GET /api/$_ "A tool"}} @names);
}

sub site ($config, %options) {
    return Sezzlee::Httpd->new(%options, config => $config, expect => [qr/SZ0150|AH016|SZ0201|is deprecated/],
        modules => [qw(proxy proxy_http auth_basic authn_file authz_groupfile), @{ $options{modules} // [] }],
        files => { users => htpasswd(qw(alice bob)), staff => htpasswd('alice'),
            groups => "admins: alice\nbanned: bob\n", %{ $options{files} // {} } });
}

sub dumped ($httpd, $name) {
    my $check = $httpd->check('-D', $name);
    return $check->{ok} ? $check->{output} =~ s/^(?:SZ\d+|Syntax OK).*\n//mgr : die $check->{output};
}

# What the dump shows of a persona, in the form of Sezzlee::Client's `visible`.
sub reviewed ($httpd, $persona) {
    return { dumped($httpd, 'DUMP_SEZZLEE_ACCESS') =~ /^\S+\t(\w+)\t$persona\t(allow|unknown)$/mg };
}

subtest 'a persona with a password' => sub {
    my $ldap = slapd(<<~'LDIF');
        dn: uid=alice,dc=example,dc=org
        objectClass: inetOrgPerson
        cn: a
        sn: a
        userPassword: alice-password

        dn: cn=ops,dc=example,dc=org
        objectClass: groupOfNames
        member: uid=alice,dc=example,dc=org
        LDIF
    my $LDAP = "AuthType Basic\nAuthName x\nAuthBasicProvider ldap\n"
        . 'AuthLDAPURL ldap://127.0.0.1:' . $ldap->port . '/dc=example,dc=org?uid';
    my %routes = (
        open       => 'Require all granted',
        bare       => '',
        users      => "$BASIC\nRequire valid-user",
        admins     => "$BASIC\nRequire group admins",
        staff      => "$BASIC\nAuthUserFile staff\nRequire valid-user",
        lost       => "$BASIC\nAuthUserFile missing\nRequire valid-user",
        unbanned   => "$BASIC\n<RequireAll>\nRequire valid-user\n<RequireNone>\nRequire group banned\n</RequireNone>\n</RequireAll>",
        office     => 'Require ip 127.0.0.2',
        branching  => "Require all denied\n<If \"-R '127.0.0.2'\">\n$BASIC\nRequire expr \"%{REMOTE_USER} =~ /^b/\"\n</If>",
        directory  => "$LDAP\nRequire valid-user",
        operators  => "$LDAP\nRequire ldap-group cn=ops,dc=example,dc=org",
        token      => "AuthType oauth20\nRequire valid-user",
        either     => "$BASIC\nRequire valid-user\nOrder allow,deny\nAllow from 127.0.0.1\nSatisfy Any",
        encrypted  => 'Require ssl',
    );
    my $httpd = site("SezzleeGuard ldap-group caller\nOIDCOAuthVerifyCertFiles $KEY->{cert}\nOIDCCryptoPassphrase x\n"
        . config(\%routes, 'SezzleePersona alice user=alice ip=127.0.0.1',
            'SezzleePersona bob user=bob ip=127.0.0.2', 'SezzleePersona nobody ip=127.0.0.1'),
        modules => [qw(access_compat ldap authnz_ldap auth_openidc ssl)]);
    my %persona = map { $_ => reviewed($httpd, $_) } qw(alice bob nobody);
    is scalar $backend->requests, 0, 'the review sends no request';
    unlike $ldap->output, qr/BIND dn="uid/, 'and tries no password';
    is join(' ', sort keys %{ $persona{bob} }), 'bare branching either lost office open users', 'it is not all alike';

    $httpd->start;
    is_deeply $persona{alice}, $httpd->client(headers => { basic_auth('alice') })->visible, 'alice';
    is_deeply $persona{bob}, $httpd->client(from => '127.0.0.2', headers => { basic_auth('bob') })->visible, 'bob';
    is_deeply $persona{nobody}, $httpd->client->visible, 'an anonymous caller';

    for my $header ([basic_auth('alice', '')], ['Sezzlee-Persona' => 'alice']) {
        is $httpd->client(headers => { @{$header} })->invoke('admins')->{status}, 401, 'a persona opens nothing to a call';
    }
};

subtest 'a persona with a token' => sub {
    my %claims = (
        ann => { sub => 'ann', scope => [qw(read write)], org => { tier => 2, paid => \1 }, mail => 'ann@a.example' },
        ben => { sub => 'ben', scope => 'read', org => { tier => 1, paid => \0 }, mail => 'ben@b.example' },
    );
    my %word_of = (read => 'scope:read', write => 'scope:none scope:write', tier => 'org.tier:2',
        paid => 'org.paid:true', listed => 'scope.write', mail => 'mail~@a[.]example$', absent => 'role:x');
    # Ann's token passes this rule in one version of the module, and not in another.
    my %disputed = (auth_openidc => 'listed', oauth2 => 'mail');
    my %module = (
        auth_openidc => ['claim', "OIDCOAuthVerifyCertFiles $KEY->{cert}\nOIDCCryptoPassphrase x", 'AuthType oauth20'],
        oauth2 => ['oauth2_claim', '', "AuthType oauth2\nOAuth2TokenVerify jwk $KEY->{jwk}"],
    );
    for my $name (sort keys %module) {
        my ($provider, $server, $login) = @{ $module{$name} };
        my %routes = ((map { $_ => "$login\nRequire $provider $word_of{$_}" } keys %word_of),
            ann => "$login\nRequire user ann", password => "$BASIC\nRequire valid-user");
        my $httpd = site("$server\n" . config(\%routes, $login, 'Require valid-user',
            map {"SezzleePersona $_ claims=$_.json"} keys %claims),
            modules => [$name], files => { map { ("$_.json" => $claims{$_}) } keys %claims })->start;
        my %real = map { $_ => $httpd->client(headers => { bearer($KEY, %{ $claims{$_} }) })->visible } keys %claims;
        $real{ann}{ $disputed{$name} } = 'unknown';
        is_deeply reviewed($httpd, $_), $real{$_}, "$name: $_" for sort keys %claims;
        cmp_ok keys %{ reviewed($httpd, 'ann') }, '>=', 6, 'who has most tools';
    }
};

subtest 'a persona on a host with TLS' => sub {
    my %routes = (ssl => 'Require ssl', strict => "SSLRequireSSL\nRequire all granted",
        scheme => q(Require expr "%{HTTPS} == 'on' && %{REQUEST_SCHEME} == 'https'"));
    my $httpd = site(config(\%routes, 'SezzleePersona p') . tls_host('ServerName localhost'),
        modules => ['ssl'], ports => ['tls']);
    my $host = 'localhost:' . $httpd->port('tls');
    is dumped($httpd, 'DUMP_SEZZLEE_ACCESS'),
        join('', (map {"/mcp\t$_\tp\tdeny\n"} sort keys %routes), map {"$host/mcp\t$_\tp\tallow\n"} sort keys %routes),
        'has TLS there alone, in sorted lines';
};

my %ROUTES = (
    admin => "AuthMerging And\nRequire group admins",
    both  => "<RequireAll>\nRequire user alice bob\nRequire not group banned\n</RequireAll>",
    (map { ("plain$_" => '') } 1 .. 3),
    vpn   => "<If \"-R '10.0.0.0/8'\">\nRequire user bob\n</If>\n<Else>\nRequire all denied\n</Else>",
);
my $CONFIG = "<Location /api>\n$BASIC\nRequire valid-user\n</Location>\n"
    . config(\%ROUTES, $BASIC, 'Require user alice bob', map {"SezzleePersona $_ user=$_"} qw(alice bob carol));

subtest 'DUMP_SEZZLEE' => sub {
    my $httpd = site($CONFIG);
    my $dump = dumped($httpd, 'DUMP_SEZZLEE');
    is $dump =~ s/^ +Auth(?:Type|UserFile|GroupFile) .*\n//mgr, <<~'DUMP', 'has each tree once, with its logic';
        MCP endpoint /mcp on the main server: 6 tools
          the endpoint itself
            Require user alice bob

          admin GET /api/admin
            <RequireAll>
                Require valid-user
                Require group admins

          both GET /api/both
            <RequireAll>
                Require user alice bob
                Require not group banned

          plain1 GET /api/plain1
          plain2 GET /api/plain2
          plain3 GET /api/plain3
            Require valid-user

          vpn GET /api/vpn
            Require valid-user
            <If "-R '10.0.0.0/8'">
                Require user bob
            <Else>
                Require all denied
        DUMP
    is dumped($httpd->configure("# A comment\n\n$CONFIG"), 'DUMP_SEZZLEE'), $dump, 'a comment changes nothing';
    isnt dumped($httpd->configure($CONFIG =~ s/Merging And/Merging Or/r), 'DUMP_SEZZLEE'), $dump, 'a widening does';
};

subtest 'the recipe' => sub {
    my $httpd = site($CONFIG);
    is_deeply reviewed($httpd, 'carol'), {}, 'whom the endpoint refuses has no tool';

    my $review = sub (@option) {
        return run('env', ($ENV{SEZZLEE_PRELOAD} ? "LD_PRELOAD=$ENV{SEZZLEE_PRELOAD}" : ()),
            'sh', source_dir() . '/conf/recipes/review-access.sh', @option, $httpd->path('tmp/access.tsv'),
            Sezzlee::Httpd::binary(), '-d', $httpd->path, '-f', 'httpd.conf');
    };
    is +($review->('--accept'))[0], 0, 'records the state';
    $httpd->configure("# A comment\n$CONFIG");
    is +($review->())[0], 0, 'passes while access stays the same';
    $httpd->configure($CONFIG =~ s/Merging And/Merging Or/r);
    my ($status, $output) = $review->();
    ok $status, 'fails on a widening';
    is_deeply [$output =~ m{^([-+]/mcp.*)}mg], ["-/mcp\tadmin\tbob\tdeny", "+/mcp\tadmin\tbob\tallow"], 'and shows it';
    $httpd->configure("Nonsense\n");
    ok +($review->('--accept'))[0], 'a broken configuration is not recorded';
};

my %error_of = (
    'user=a'               => qr/the name comes first/,
    'a ip=10.1'            => qr/'10.1' is not an IP address/,
    'a group=x'            => qr/'group=x' is not understood/,
    'a claims=missing'     => qr/must hold a JSON object of claims: .*missing/,
    'a claims=empty.json'  => qr/have no "sub"/,
    "a\nSezzleePersona a"  => qr/already declared/,
);
for my $words (sort keys %error_of) {
    my $check = site(config({ a => '' }, "SezzleePersona $words"), files => { 'empty.json' => '{}' })->check;
    like $check->{ok} ? 'accepted' : $check->{output}, $error_of{$words}, 'refused: ' . $words =~ s/\n.*/, twice/sr;
}

done_testing;
