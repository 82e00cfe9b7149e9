# Who the caller is taken to be, and that finding out changes nothing.
use v5.36;

use Sezzlee::Fixtures qw(basic_auth bearer htpasswd key_pair test_module);
use Sezzlee::Httpd ();
use Sezzlee::Services qw(slapd);
use Sezzlee::Util qw(run_or_die);
use Test::More;

my ($KEY, $OTHER_KEY) = (key_pair(), key_pair('other'));

sub make_site ($config, $endpoint, @modules) {
    my @tools = $config =~ m{<Location /(\w+)>}g;
    my $lines = join "\n", map { qq{SezzleeTool $_ GET /$_ "A tool"} } @tools;
    return Sezzlee::Httpd->new(env => { GUARDS_ANSWER => 1 },
        modules => [test_module('guards'), qw(auth_basic authn_file), @modules],
        files => { users => htpasswd(qw(alice bob)), partners => htpasswd('bob', 'dave') },
        config => "$config\n<Location /mcp>\nSetHandler sezzlee\n$lines\n$endpoint\n</Location>\n");
}

sub site (@arguments) { return make_site(@arguments)->start }

sub allowed ($httpd, %headers) {
    my $seen = $httpd->client(headers => \%headers)->visible;
    return join ' ', map { $seen->{$_} eq 'allow' ? $_ : "$_?" } sort keys %{$seen};
}

sub basic ($file) { return "AuthType Basic\nAuthName $file\nAuthUserFile \${ROOT}/$file" }

sub location ($name, @lines) { return join "\n", "<Location /$name>", @lines, "</Location>\n" }

sub count_of ($pattern, $text) { return scalar(() = $text =~ /$pattern/g) }

subtest 'routes that authenticate differently' => sub {
    my $routes = location(own => basic('users'), 'Require valid-user')
        . location(partner => basic('partners'), 'Require valid-user')
        . location(digest => 'AuthType Digest', 'AuthName d', 'Require valid-user')
        . location(not_bob => basic('users'), '<RequireAll>', 'Require all granted',
            'Require not user bob', '</RequireAll>');
    my $httpd = site($routes, '', 'auth_digest');
    is allowed($httpd), 'digest? not_bob', 'anonymous at an open endpoint';
    is allowed($httpd, basic_auth('alice')), 'digest? not_bob own', 'one user file';
    is allowed($httpd, basic_auth('bob')), 'digest? not_bob own partner',
        'both, and a rule that httpd meets without authenticating';
    unlike $httpd->error_log, qr/:error\]/, 'no refusal is logged';

    $httpd->expect(qr/AH01617/);
    is allowed($httpd, basic_auth('bob', 'guess')), 'digest? not_bob', 'a wrong password';
    is count_of(qr/\[client [^]]+\] AH01617: user bob: authentication failure for/,
        $httpd->error_log), 1, '... is logged once, as fail2ban expects';
    unlike $httpd->error_log, qr/guess/, '... without the password';

    $httpd = site($routes, basic('partners') . "\nRequire valid-user", 'auth_digest');
    is allowed($httpd, basic_auth('dave')), 'digest? not_bob partner',
        "the endpoint's user is nobody to another route";
};

subtest 'LDAP groups' => sub {
    my $people = join '', map { <<~"LDIF" } qw(alice bob);
        dn: uid=$_,dc=example,dc=org
        objectClass: inetOrgPerson
        cn: $_
        sn: $_
        userPassword: $_-password

        LDIF
    my $slapd = slapd($people . <<~'LDIF');
        dn: cn=staff,dc=example,dc=org
        objectClass: groupOfNames
        member: uid=alice,dc=example,dc=org

        dn: cn=guests,dc=example,dc=org
        objectClass: groupOfNames
        member: uid=bob,dc=example,dc=org
        LDIF
    my $login = "AuthType Basic\nAuthBasicProvider ldap\n"
        . 'AuthLDAPURL ldap://127.0.0.1:' . $slapd->port . '/dc=example,dc=org?uid';
    my $route = sub ($name, $group, @more) {
        return location($name => $login, "AuthName $name", @more,
            "Require ldap-group cn=$group,dc=example,dc=org");
    };
    my $routes = "LDAPCacheEntries 0\nLDAPOpCacheEntries 0\n" . $route->(a => 'staff')
        . $route->(b => 'guests') . $route->(c => 'staff', 'AuthLDAPGroupAttribute member');
    my @modules = qw(ldap authnz_ldap);

    my $httpd = site($routes, '', @modules);
    is allowed($httpd, basic_auth('bob')), 'a? b? c?', 'undeclared, they are unknown';
    is allowed($httpd), '', '... but not for a caller who has no name';
    unlike $slapd->output, qr/ CMP /, '... and no group is looked up';

    $httpd = site("SezzleeGuard ldap-group caller\n$routes", 'SezzleeVisibilityTier probe', @modules);
    is allowed($httpd, basic_auth('alice')), 'a c', 'declared, they are decided';
    is allowed($httpd, basic_auth('bob')), 'b', '... for each caller';
    $httpd->expect(qr/AH01617/);
    is allowed($httpd, basic_auth('bob', 'guess')), '', 'a wrong password sees nothing';
    is count_of(qr/RESULT tag=97 err=49/, $slapd->output), 1, '... and costs one failed bind';

    $httpd = site("SezzleeGuard ldap-group caller\n$routes",
        "$login\nAuthName mcp\nRequire valid-user", @modules);
    my $binds = sub { count_of(qr/BIND dn="uid=alice\S+ method/, $slapd->output) };
    my $before = $binds->();
    is allowed($httpd, basic_auth('alice')), 'a c', "behind the endpoint's own login";
    is $binds->() - $before, 1, '... that one bind serves every route';

    my $connections = count_of(qr/ ACCEPT /, $slapd->output);
    $httpd = site(join('', "SezzleeGuard ldap-group caller\n", map { $route->("g$_" => "g$_") } 1 .. 30)
        . $route->(a => 'staff', 'AuthLDAPCompareAsUser On'),
        "$login\nAuthName mcp\nRequire valid-user", @modules);
    is allowed($httpd, basic_auth('alice')), 'a', 'many groups';
    cmp_ok count_of(qr/ ACCEPT /, $slapd->output) - $connections, '<', 5, '... share connections';
};

subtest 'SQL groups and dbd-login' => sub {
    my $routes = <<~'CONF';
        DBDriver sqlite3
        DBDParams ${ROOT}/tmp/db
        SezzleeGuard dbd-group caller
        CONF
    $routes .= location(staff => basic('users'), 'Require dbd-group staff',
        'AuthzDBDQuery "SELECT team FROM people WHERE name = %s"');
    $routes .= location(login => basic('users'), 'Require dbd-login',
        q{AuthzDBDQuery "UPDATE people SET logins = logins + 1 WHERE name = %s"});
    my $httpd = make_site($routes, 'SezzleeVisibilityTier probe', qw(dbd authz_dbd));
    my $db = $httpd->path('tmp/db');
    run_or_die('sqlite3', $db, 'CREATE TABLE people (name, team, logins);'
        . q{INSERT INTO people VALUES ('alice', 'staff', 0), ('bob', 'guests', 0)});
    chmod 0666, $db;
    my $logins = sub { 0 + run_or_die('sqlite3', $db, 'SELECT sum(logins) FROM people') };
    $httpd->expect(qr/SZ0210: login will no longer be probed: .*dbd-login/)->start;

    is allowed($httpd, basic_auth('alice')), 'login? staff', 'a declared SQL group admits';
    is allowed($httpd, basic_auth('bob')), 'login?', '... and refuses';
    is $logins->(), 0, 'neither listing nor a probe has logged anyone in';
    is $httpd->client(headers => { basic_auth('bob') })->invoke('login')->{status}, 200, 'a call';
    is $logins->(), 1, '... does';
    like make_site("SezzleeGuard dbd-login caller\n$routes", '', qw(dbd authz_dbd))->check->{output},
        qr/line 1 of .*changes the database/s, 'it cannot be declared harmless';

    my $owner = sub ($tier) {
        make_site("GuardsOwnerOf dbd-login\n$routes", $tier, qw(dbd authz_dbd), test_module('guards'))->check->{output};
    };
    like $owner->('SezzleeVisibilityTier probe'), qr/mod_sezzlee[.]so/, 'a probe tier wraps the provider';
    like $owner->(''), qr/mod_authz_dbd[.]so/, '... and without one it is left alone';
};

subtest 'claims' => sub {
    my $routes = "OIDCOAuthVerifyCertFiles $KEY->{cert}\nOIDCOAuthRemoteUserClaim sub\n"
        . location(oidc => 'AuthType oauth20', 'Require claim scope:read')
        . location(mixed => 'AuthType auth-openidc', 'OIDCUnAutzAction 403 "page"',
            'Require claim scope:read')
        . location(token => 'AuthType oauth2', "OAuth2TokenVerify jwk $KEY->{jwk}",
            'Require oauth2_claim scope:read');
    for my $endpoint ('', "AuthType oauth20\nRequire valid-user",
        "AuthType oauth2\nOAuth2TokenVerify jwk $KEY->{jwk}\nRequire valid-user") {
        my $httpd = site($routes, $endpoint, qw(auth_openidc oauth2))->expect(qr/is deprecated/);
        my ($label) = $endpoint =~ /AuthType (\w+)/ ? $1 : 'nothing';
        is allowed($httpd, bearer($KEY, sub => 'a', scope => 'read')), 'mixed? oidc token',
            "behind $label, the claim admits";
        my $refused = $httpd->client(headers => { bearer($KEY, sub => 'b', scope => 'x') })
            ->call(search_tools => {});
        is $refused->{answer}{total}, 1, '... its lack refuses';
        unlike $refused->{http}{head}, qr/WWW-Authenticate/i, '... and nothing leaks to the client';
        next if $endpoint;
        is allowed($httpd->expect(qr/SZ0201/), bearer($OTHER_KEY, sub => 'a', scope => 'read')),
            'mixed?', 'a forged token';
        is count_of(qr/SZ0201/, $httpd->error_log), 1, '... is logged once';
    }
};

subtest "mod_oauth2's token cache" => sub {
    my $routes = sub ($caches, $first, $second) {
        return $caches
            . location(one => 'AuthType oauth2', "OAuth2TokenVerify jwk $KEY->{jwk} $first", 'Require valid-user')
            . location(two => 'AuthType oauth2', "OAuth2TokenVerify jwk $OTHER_KEY->{jwk} $second", 'Require valid-user');
    };
    my $two = "OAuth2Cache shm name=a\nOAuth2Cache shm name=b\n";
    my %shared = (
        'the default' => ['', '', ''],
        'one name' => [$two, 'verify.cache=a', 'verify.cache=a'],
        'the last one declared' => [$two, 'verify.cache=b', ''],
        'one directory' => ["OAuth2Cache file name=a\nOAuth2Cache file name=b\n",
            'verify.cache=a', 'verify.cache=b'],
    );
    for my $name (sort keys %shared) {
        my $check = make_site($routes->(@{ $shared{$name} }), '', 'oauth2')->check;
        ok !$check->{ok}, "sharing $name is refused";
        like $check->{output}, qr/test.conf:\d+: .*test.conf:\d+.*verify.cache=NAME/, '... with the fix';
    }
    for my $options (['verify.cache=a', 'verify.cache=b'], ['verify.cache=a', '']) {
        my $httpd = site($routes->($two, @{$options}), '', 'oauth2')->expect(qr/oauth2/);
        my $client = $httpd->client(headers => { bearer($KEY, sub => 'a') });
        is_deeply $client->visible, { one => 'allow' }, 'with a cache each, a search';
        is $client->invoke('one')->{status}, 200, '... and a call';
        is $client->get('/two')->{status}, 401, '... get no token past the other verifier';
    }
};

done_testing;
