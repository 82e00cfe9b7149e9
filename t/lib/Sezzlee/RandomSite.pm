package Sezzlee::RandomSite;

use v5.36;

use parent 'Sezzlee::RandomRouting';

use Fcntl qw(O_CREAT O_RDWR);
use List::Util qw(shuffle);
use SDBM_File ();
use Sezzlee::Backend ();
use Sezzlee::Fixtures qw(bearer certificate htpasswd key_pair test_module verified_client);
use Sezzlee::RandomRouting qw(chance section some);
use Sezzlee::Services qw(slapd);
use Sezzlee::Util qw(pick read_file scratch_dir);

my @METHODS = qw(GET POST PUT);
my %KEYS = (KEY => key_pair(), PARTNER_KEY => 'p' x 32);
my $UUID = '00000000-0000-0000-0000-000000000000';

my %HASHES = map { split /:/ } split /\n/, htpasswd(qw(alice bob carol));
my $PASSWORD_QUERY = 'SELECT column2 FROM (VALUES '
    . join(', ', map { "('$_', '$HASHES{$_}')" } sort keys %HASHES) . ') WHERE column1 = %s';

my %LOGINS = (
    file => ['AuthType Basic', 'AuthBasicProvider file'],
    lower => ['AuthType basic', 'AuthBasicProvider file'],
    ldap => ['AuthType Basic', 'AuthBasicProvider ldap', 'AuthLDAPURL ${LDAP}/dc=example,dc=org?uid'],
    dbm => ['AuthType Basic', 'AuthBasicProvider dbm', 'AuthDBMType SDBM', 'AuthDBMUserFile ${ROOT}/dbm-users'],
    dbd => ['AuthType Basic', 'AuthBasicProvider dbd', qq{AuthDBDUserPWQuery "$PASSWORD_QUERY"}],
    oauth20 => ['AuthType oauth20'],
    oauth2 => ['AuthType oauth2', "OAuth2TokenVerify jwk $KEYS{KEY}{jwk} verify.cache=own"],
    partner => ['AuthType oauth2', "OAuth2TokenVerify plain $KEYS{PARTNER_KEY} verify.cache=partner"],
    tls => ['AuthType Basic', 'AuthBasicProvider file', 'SSLUserName SSL_CLIENT_S_DN_CN'],
);

# Those that need a certain login.
my %PROVIDERS = (
    ldap => ['ldap-user bob', 'ldap-attribute sn=carol', 'ldap-filter cn=a*',
        map { "ldap-group cn=$_,dc=example,dc=org" } qw(staff guests)],
    oauth20 => [map { "claim $_" } qw(scope:read scope:write sub:bob scope~^re)],
    (map { $_ => [map { "oauth2_claim $_" } qw(scope:read scope:write sub:bob)] } qw(oauth2 partner)),
    tls => ['ssl', verified_client()],
);

# A parameter, the values that listing takes for usual ones, and other values.
my @TEXTS = qw(7 77 alice notes x.php other .git .htaccess .known);
my @TEXT_PARAMETERS = (
    ([{ schema => { type => 'string' } }, [qw(sample 42)], @TEXTS]) x 3,
    [{ schema => { type => 'string', enum => [qw(alice other 7)] } }, [qw(alice other 7)]],
    [{ schema => { type => 'string', format => 'uuid' } }, [$UUID, 42], @TEXTS],
);
my @GREEDY_PARAMETER = ({ schema => { type => 'string' }, allowReserved => \1 },
    [qw(sample 42/sample)], @TEXTS, qw(7/notes other/x.php 7/.git));
my @TYPED_PARAMETERS = (
    ([{ schema => { type => 'integer', minimum => 1 } }, [1, 42], qw(7 -1)]) x 2,
    [{ schema => { type => 'number' } }, [1, 42], qw(7 -1 0.5 1e%2B21)],
    [{ schema => { type => 'boolean' } }, [qw(true false)]],
);

sub server_options () {
    state $backend = Sezzlee::Backend->start;
    state $directory = slapd(_directory_entries());
    return ports => ['tls'], expect => [qr/AH02295/], env => { GUARDS_ANSWER => 1 },
        modules => [test_module('guards'), qw(auth_basic authn_file authz_groupfile authz_owner
            access_compat allowmethods alias dir macro proxy proxy_http rewrite setenvif
            authn_dbd authn_dbm authz_dbd authz_dbm dbd mime negotiation
            ldap authnz_ldap auth_openidc oauth2 ssl)],
        define => { ISSUER => $KEYS{KEY}{cert},
            BACKEND => $backend->url, LDAP => 'ldap://127.0.0.1:' . $directory->port,
            CA => certificate()->{ca}, CERT => certificate('localhost')->{cert} };
}

sub token ($key, %claims) { return bearer($KEYS{$key}, %claims) }

sub login ($kind) {
    return @{ $LOGINS{$kind} }, 'AuthName area', 'AuthUserFile ${ROOT}/users';
}

sub _directory_entries () {
    return join '', (map { <<~"PERSON" } qw(alice bob carol)), <<~'GROUPS';
        dn: uid=$_,dc=example,dc=org
        objectClass: inetOrgPerson
        uid: $_
        cn: $_
        sn: $_
        userPassword: $_-password

        PERSON
        dn: cn=staff,dc=example,dc=org
        objectClass: groupOfNames
        member: uid=alice,dc=example,dc=org
        member: uid=carol,dc=example,dc=org

        dn: cn=guests,dc=example,dc=org
        objectClass: groupOfNames
        member: uid=bob,dc=example,dc=org
        GROUPS
}

sub _dbm_files ($name, %entries) {
    my $directory = scratch_dir();
    my $path = "$directory/$name";
    tie my %dbm, 'SDBM_File', $path, O_RDWR | O_CREAT, oct 644 or die "cannot make $path: $!\n";
    %dbm = %entries;
    untie %dbm;
    return map { ("$name.$_" => read_file("$path.$_")) } qw(dir pag);
}

my %DBM_FILES = (_dbm_files('dbm-users', %HASHES), _dbm_files('dbm-groups',
    alice => 'x:staff', bob => 'x:guests', 'bob:other' => 'x:staff', 'alice:other' => 'x:guests'));

sub new ($class, $area_count) {
    my $self = bless { files => {%DBM_FILES}, tools => [], global => [], policies => 0 }, $class;
    $self->{files}{users} = htpasswd(qw(alice bob carol));
    $self->{files}{others} = htpasswd('alice:other', 'bob');
    $self->{files}{groups} = "staff: alice carol\nAdmins: carol\n";
    $self->{files}{'other-groups'} = "staff: bob\n";
    $self->{area} = {};
    $self->{resolves_names} = chance(0.3);
    $self->{changes_names} = chance(0.3);
    $self->_policy for 1 .. 3;
    my @host = ('ServerName localhost', 'RewriteEngine On', $self->server_lines);
    my @tls = ('SSLEngine On', 'SSLVerifyClient optional',
        'SSLCACertificateFile ${CA}', 'SSLCertificateFile ${CERT}');
    my @lines = map { $self->_area("a$_") } 1 .. $area_count;
    my $has_hosts = $self->{has_hosts} = chance(0.5);
    $self->{config} = join "\n", $self->_preamble, @{ $self->{global} },
        $has_hosts ? section('VirtualHost 127.0.0.1:${PORT}', @host, @lines) : (@host, @lines),
        section('VirtualHost 127.0.0.1:${PORT_tls}', @host, @tls,
            $has_hosts ? @lines : 'RewriteOptions Inherit'), '';
    return $self;
}

sub _preamble ($self) {
    return <<~'CONF';
        LogLevel crit
        OIDCOAuthVerifyCertFiles ${ISSUER}
        OIDCOAuthRemoteUserClaim sub
        OAuth2Cache shm name=own&max_entries=16
        OAuth2Cache shm name=partner&max_entries=16
        SezzleeGuard ldap-user caller
        SezzleeGuard ldap-group caller
        SezzleeGuard ldap-attribute caller
        SezzleeGuard ldap-filter caller
        SezzleeGuard dbd-group caller
        SezzleeGuard team caller
        SezzleeGuard env caller
        SezzleeGuard failing caller
        SezzleeGuard red-alias caller
        SetEnvIf X-Team ^red$ RED
        SetEnvIf Request_URI ^/[^/]+/list$ LISTED
        SetEnvIfNoCase Request_URI /ALICE$ NAMED
        DBDriver sqlite3
        DBDParams :memory:
        DBDPersist Off
        AddHandler type-map var
        <AuthzProviderAlias ip second-address 127.0.0.2>
        </AuthzProviderAlias>
        <AuthzProviderAlias group other-staff staff>
            AuthGroupFile ${ROOT}/other-groups
        </AuthzProviderAlias>
        <AuthzProviderAlias team red-alias red>
        </AuthzProviderAlias>
        <Macro OnlyUser $name>
            Require user $name
        </Macro>
        <FilesMatch "^\.ht">
            Require all denied
        </FilesMatch>
        RedirectMatch 404 /\.svn
        CONF
}

sub _policy ($self) {
    local $self->{plain} = 1;
    my @body = some(2, sub { $self->_rule(1) });
    push @{ $self->{global} }, section('SezzleePolicy P' . ++$self->{policies}, @body);
    return;
}

# Whether to put in something that reads more than the caller.
sub impure ($self, $probability) {
    return 0 if !$self->{area}{may_be_impure} || !chance($probability);
    return $self->{area}{impure} = 1;
}

# Once a rule has looked a name up, REMOTE_HOST has it for the whole connection.
sub _name_tests ($self) {
    return "%{SERVER_NAME} == 'localhost'", $self->{resolves_names} ? () : "%{REMOTE_HOST} == '127.0.0.1'";
}

sub _caller_test ($self) {
    my $name = $self->{area}{name} // 'a1';
    return pick("%{HTTP:X-Team} == 'red'", "-R '127.0.0.2'", "-n req('X-Team')",
        "%{REQUEST_METHOD} == 'POST'", "%{HTTPS} == 'on'",
        "%{SSL_CLIENT_S_DN_CN} == 'alice'", "%{SERVER_PROTOCOL} == 'HTTP/1.1'", '-z %{AUTH_TYPE}',
        "%{THE_REQUEST} =~ m#^[A-Z]+ /$name/list#",
        $self->{changes_names} ? () : $self->_name_tests,
        "%{REQUEST_URI} =~ m#^/$name/item#", "%{REQUEST_URI} == '/$name/list'");
}

sub _argument_test ($self) {
    return pick("%{QUERY_STRING} =~ /q=7/", '%{REQUEST_URI} =~ m#/7$#',
        "%{REQUEST_URI} =~ /alice/ || %{HTTP:X-Team} == 'red'",
        "%{THE_REQUEST} =~ /7/", "%{SERVER_NAME} == 'localhost'");
}

sub _provider ($self) {
    if ($self->impure(0.1)) {
        my $provider = pick('owner', 'failing', 'user %{QUERY_STRING} bob', 'file-owner',
            'env NAMED', 'env REDIRECT_LISTED', 'expr ' . $self->_argument_test);
        $self->{area}{refusals}{500} = 1 if $provider eq 'failing';
        return $provider;
    }
    my $own = $PROVIDERS{ $self->{area}{login} // '' };
    return pick(@{$own}) if $own && chance(0.4);
    my $provider = pick('all granted', 'all denied', 'valid-user', 'valid-user',
        'user alice', 'user bob carol', 'group staff', 'group admins',
        'ip 127.0.0.1', 'ip 127.0.0.2', 'local', 'method GET', 'method POST PUT',
        'dbm-group staff', 'dbd-group staff', 'env LISTED',
        $self->{resolves_names} ? ('host localhost', 'host other.test', 'forward-dns localhost') : (),
        'team red', 'env RED', 'second-address', 'other-staff', 'red-alias',
        "expr %{REMOTE_USER} == 'bob'", 'user %{HTTP:X-Team} alice',
        'ssl', verified_client(), "expr -n %{REMOTE_USER} && %{AUTH_TYPE} == 'Basic'",
        'expr ' . $self->_caller_test,
        $self->{policies} ? 'sezzlee-policy P' . (1 + int rand $self->{policies}) : ());
    my $text = join ' ', $provider, $provider =~ /sezzlee-policy/ ? @{ $self->{global} } : ();
    $self->{area}{reads}{$_} = 1 for $text =~ /REQUEST_URI|LISTED|AUTH_TYPE/g;
    return $provider;
}

sub _limited ($self, @lines) {
    return @lines if $self->{plain} || !chance(0.2);
    return section(pick('Limit', 'LimitExcept') . ' ' . pick(@METHODS), @lines);
}

sub _rule ($self, $depth) {
    return 'Require ' . $self->_provider if !$depth || chance(0.55);
    my $member = sub { $self->_member($depth - 1) };
    return section('RequireAny', some(3, $member)) if chance(0.4);
    my @negative = (
        chance(0.4) ? 'Require not ' . $self->_provider : (),
        chance(0.3) ? section('RequireNone', some(2, $member)) : ());
    return section('RequireAll', chance(0.5)
        ? (@negative, some(2, $member)) : (some(2, $member), @negative));
}

# httpd refuses a <Limit> inside another.
sub _member ($self, $depth) {
    return $self->_rule($depth) if chance(0.7);
    my @lines = do { local $self->{plain} = 1; $self->_rule($depth) };
    return $self->_limited(@lines);
}

sub _compat ($self) {
    my $from = sub { pick(qw(all 127.0.0.1 127.0.0.2 env=RED), $self->{resolves_names} ? 'localhost' : ()) };
    return $self->_limited('Order ' . pick('allow,deny', 'deny,allow'),
        some(2, sub { pick('Allow', 'Deny') . ' from ' . $from->() }),
        chance(0.5) ? 'Satisfy ' . pick('any', 'all') : ());
}

sub _ifs ($self, $depth) {
    my $test = sub { $self->impure(0.3) ? $self->_argument_test : $self->_caller_test };
    return section('If "' . $test->() . '"', $self->body($depth)),
        chance(0.3) ? section('ElseIf "' . $test->() . '"', $self->body($depth)) : (),
        chance(0.4) ? section('Else', $self->body($depth)) : ();
}

# Rules that were written for one login then meet another.
sub _other_login ($self) {
    return $self->impure(1) ? login(pick(sort keys %LOGINS)) : ();
}

sub _group_query ($user) { return qq{AuthzDBDQuery "SELECT 'staff' WHERE %s IN ('$user', 'carol')"} }

sub body ($self, $depth = 2) {
    my @lines = (
        chance(0.35) ? 'AuthMerging ' . pick(qw(And And Or Or Off)) : (),
        chance(0.8) ? some(2, sub { $self->_member(2) }) : (),
        chance(0.12) ? _compat($self) : (),
        chance(0.08) ? 'AuthUserFile ${ROOT}/' . pick(qw(users others)) : (),
        chance(0.08) ? 'AuthGroupFile ${ROOT}/' . pick(qw(groups other-groups)) : (),
        chance(0.05) ? 'AuthName other' : (),
        chance(0.1) ? 'AuthzSendForbiddenOnFailure On' : (),
        chance(0.03) ? 'SSLRequireSSL' : (),
        $depth && chance(0.2) ? $self->_ifs($depth - 1) : ());
    return @lines if $self->{in_htaccess};
    push @lines, $self->_other_login if chance(0.15);
    push @lines, pick('UseCanonicalName On', $self->{resolves_names} ? 'HostnameLookups On' : ())
        if $self->{changes_names} && chance(0.05);
    push @lines, _group_query('bob') if chance(0.05);
    push @lines, 'Use OnlyUser ' . pick(qw(alice bob)) if chance(0.05);
    push @lines, 'AllowMethods ' . pick('GET', 'GET POST', 'reset') if chance(0.05);
    return section('IfModule authz_core_module', @lines) if chance(0.1);
    return @lines if !chance(0.1);
    my $file = 'included-' . keys %{ $self->{files} };
    $self->{files}{$file} = join "\n", @lines, '';
    return "Include \${ROOT}/$file";
}

sub maybe ($self, $probability, $head) {
    return chance($probability) ? section($head, $self->body) : ();
}

sub _locations ($self, $name) {
    my @whole = ("Location /$name", "Location /$name/", "Location /$name/item",
        "Location /$name/list", "Location /$name/item/*", "Location /$name/item/*/notes",
        "LocationMatch ^/$name/(item|other)/", "LocationMatch ^/$name/(?!list)",
        "LocationMatch ^/$name/item/(-?[[:digit:]][-+.eE\\d]*|(?i:TRUE)|false)/notes\$",
        "LocationMatch ^/$name/item/[[:alpha:]]+/notes\$");
    my @partial = ("Location /$name/item/7", "Location /$name/item/a*",
        "LocationMatch ^/$name/item/\\d+\$", "LocationMatch (?i)/$name/.*\\.PHP\$",
        "LocationMatch ^/$name/item/(\\d)\\1", "LocationMatch ^/$name/item/[0-9]+/notes\$",
        "LocationMatch ^/$name/item/-?\\d+/", "LocationMatch ^/$name/item/[^.]",
        "LocationMatch ^/$name/item/(alice|other|[-0-9a-f]{36})\$", "LocationMatch ^/$name/.*[^/]\$",
        "Location /$name/item/true", "Location /$name/item/.known", "LocationMatch /$name/.*/\\.git");
    return some(3, sub {
        $self->maybe(0.8, pick($self->impure(0.3) ? @partial : @whole));
    });
}

sub guard ($self) {
    return login($self->{area}{login}),
        'AuthDBMGroupFile ${ROOT}/dbm-groups', 'AuthzDBMType SDBM', _group_query('alice'),
        'AuthGroupFile ${ROOT}/groups', 'Require ' . $self->_provider;
}

sub _tool ($self, $method, $template, $parameter, $samples, @others) {
    my $area = $self->{area};
    my $path = "/$area->{name}/$template";
    my ($usual, $other) = map { [map { $path =~ s/\{.*\}|\z/$_/r } @{$_}] } $samples, \@others;
    # After an internal redirect, or for an index, mod_oauth2 may refuse with a server error.
    my $may_fail = ($area->{redirects} || $template eq 'item/') && $area->{login} =~ /oauth2\z|partner/;
    return {
        name => 'tool' . @{ $self->{tools} }, method => $method, template => $path,
        parameters => [$parameter ? { name => 'id', in => 'path', %{$parameter} } : ()],
        # httpd checks a directory's index as a GET, or not at all.
        pure => !$area->{impure} && $template ne 'item/' && !($parameter // {})->{allowReserved},
        refusals => { %{ $area->{refusals} }, $may_fail ? (500 => 1) : () }, samples => $usual,
        targets => [grep { !m{/[.]} } @{$other}], odd_targets => [grep { m{/[.]} } @{$other}],
    };
}

sub _area ($self, $name) {
    my $area = $self->{area} = { name => $name, may_be_impure => chance(0.5),
        refusals => { map { $_ => 1 } 401, 403, 405 },
        login => pick('file', 'file', sort keys %LOGINS) };
    my @lines = ($self->routing($name), $self->_locations($name));
    # After an internal redirect, httpd may or may not read a rule on the path again.
    $area->{impure} ||= $area->{redirects} && $area->{reads}{REQUEST_URI}
        || $area->{moves} && $area->{reads}{LISTED};
    # The type of a certificate's user, or of a kept one, differs between versions and modules.
    $area->{impure} ||= $area->{reads}{AUTH_TYPE} && ($area->{login} eq 'tls'
        || $area->{redirects} && $area->{login} =~ /oauth|partner/);
    my @methods = shuffle @METHODS;
    push @{ $self->{tools} }, $self->_tool($methods[@{ $self->{tools} } % 3], @{$_})
        for [pick('list', 'item/'), undef, ['']],
        ['list', { name => 'q', in => 'query' }, ['', '?q=1'], '?q=7', '?q=x'],
        ['item/{id}', chance(0.1) ? @GREEDY_PARAMETER : @{ pick(@TEXT_PARAMETERS) }],
        ['item/{id}/notes', @{ pick(@TYPED_PARAMETERS) }];
    return "# $name", @lines;
}

1;

__END__

=head1 NAME

Sezzlee::RandomSite - a random httpd configuration with access rules everywhere

=head1 SYNOPSIS

    srand $seed;
    my $site = Sezzlee::RandomSite->new($area_count);

=head1 DESCRIPTION

Each area is a URL prefix with four tools, routed as L<Sezzlee::RandomRouting>
chooses, behind a password file, DBM, SQL, LDAP, a token or a client certificate.
The object has C<config> and C<files> for L<Sezzlee::Httpd>, and C<tools>:
C<{name, method, template, parameters, samples, targets, odd_targets, pure,
refusals}>. C<refusals> has the statuses with which its area's rules refuse.
C<samples> are requests with usual values, C<odd_targets> those with
a value that starts with a dot, and C<targets> others. C<pure> says that every
rule of its area reads only the caller. Under C<resolves_names>, rules look up the
caller's name, so every caller must come from 127.0.0.1.

C<server_options()> are the other options of the server, and start the backend
and the directory that it needs. C<login($kind)> gives the authentication lines
of areas, and C<token($key, %claims)> a header signed with C<KEY> or C<PARTNER_KEY>.

=cut
