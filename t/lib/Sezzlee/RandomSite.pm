package Sezzlee::RandomSite;

use v5.36;

use List::Util qw(shuffle);
use Sezzlee::Backend ();
use Sezzlee::Fixtures qw(bearer certificate htpasswd test_module);
use Sezzlee::Services qw(slapd);
use Sezzlee::Util qw(pick);

my @METHODS = qw(GET POST PUT);
my %KEYS = (KEY => 'k' x 32, PARTNER_KEY => 'p' x 32);
my $UUID = '123e4567-e89b-12d3-a456-426614174000';

my %LOGINS = (
    file => ['AuthType Basic', 'AuthBasicProvider file'],
    lower => ['AuthType basic', 'AuthBasicProvider file'],
    ldap => ['AuthType Basic', 'AuthBasicProvider ldap', 'AuthLDAPURL ${LDAP}/dc=example,dc=org?uid'],
    oauth20 => ['AuthType oauth20'],
    oauth2 => ['AuthType oauth2', 'OAuth2TokenVerify plain ${KEY} verify.cache=own'],
    partner => ['AuthType oauth2', 'OAuth2TokenVerify plain ${PARTNER_KEY} verify.cache=partner'],
    tls => ['AuthType Basic', 'AuthBasicProvider file', 'SSLUserName SSL_CLIENT_S_DN_CN'],
);

# Those that need a certain login.
my %PROVIDERS = (
    ldap => ['ldap-user bob', 'ldap-attribute sn=carol', 'ldap-filter cn=a*',
        map { "ldap-group cn=$_,dc=example,dc=org" } qw(staff guests)],
    oauth20 => [map { "claim $_" } qw(scope:read scope:write sub:bob scope~^re)],
    (map { $_ => [map { "oauth2_claim $_" } qw(scope:read scope:write sub:bob)] } qw(oauth2 partner)),
    tls => ['ssl', 'ssl-verify-client'],
);

# A parameter and its values, with some that its schema bars: a call sends those too.
my @TEXTS = qw(7 77 alice x.php other .git .htaccess .known);
my @TEXT_PARAMETERS = (
    ([{ schema => { type => 'string' } }, @TEXTS]) x 3,
    [{ schema => { type => 'string', enum => [qw(alice other)] } }, @TEXTS],
    [{ schema => { type => 'string', format => 'uuid' } }, $UUID, @TEXTS],
);
my $GREEDY_PARAMETER = [{ schema => { type => 'string' }, allowReserved => \1 },
    @TEXTS, qw(7%2Fnotes other%2Fx.php 7%2F.git other%2F %2F)];
my @TYPED_PARAMETERS = (
    ([{ schema => { type => 'integer', minimum => 1 } }, qw(7 12 -1)]) x 2,
    [{ schema => { type => 'number' } }, qw(7 -1 0.5 1e%2B21)],
    [{ schema => { type => 'boolean' } }, qw(true false)],
);

sub server_options () {
    state $backend = Sezzlee::Backend->start;
    state $directory = slapd(_directory_entries());
    return ports => ['tls'], env => { GUARDS_ANSWER => 1 },
        modules => [test_module('guards'), qw(auth_basic authn_file authz_groupfile authz_owner
            access_compat allowmethods alias dir macro proxy proxy_http rewrite setenvif
            ldap authnz_ldap auth_openidc oauth2 ssl)],
        define => { %KEYS, BACKEND => $backend->url, LDAP => 'ldap://127.0.0.1:' . $directory->port,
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

sub _chance ($probability) { return rand() < $probability }

sub _some ($most, $make) { return map { $make->() } 0 .. rand $most }

sub _section ($head, @lines) {
    my ($name) = $head =~ /\A(\w+)/;
    return "<$head>", @lines, "</$name>";
}

sub new ($class, $area_count) {
    my $self = bless { files => {}, tools => [], global => [], policies => 0 }, $class;
    $self->{files}{users} = htpasswd(qw(alice bob carol));
    $self->{files}{others} = htpasswd('alice:other', 'bob');
    $self->{files}{groups} = "staff: alice carol\nAdmins: carol\n";
    $self->{files}{'other-groups'} = "staff: bob\n";
    $self->{area} = {};
    $self->_policy for 1 .. 3;
    $self->{decodes_slashes} = _chance(0.3);
    my @host = ('ServerName localhost', 'RewriteEngine On',
        $self->{decodes_slashes} ? 'AllowEncodedSlashes On' : ());
    my @tls = ('SSLEngine On', 'SSLVerifyClient optional',
        'SSLCACertificateFile ${CA}', 'SSLCertificateFile ${CERT}');
    my @lines = map { $self->_area("a$_") } 1 .. $area_count;
    my $has_hosts = _chance(0.5);
    $self->{config} = join "\n", $self->_preamble, @{ $self->{global} },
        $has_hosts ? _section('VirtualHost 127.0.0.1:${PORT}', @host, @lines) : (@host, @lines),
        _section('VirtualHost 127.0.0.1:${PORT_tls}', @host, @tls,
            $has_hosts ? @lines : 'RewriteOptions Inherit'), '';
    return $self;
}

sub _preamble ($self) {
    return <<~'CONF';
        LogLevel crit
        OIDCOAuthVerifySharedKeys plain##${KEY}
        OIDCOAuthRemoteUserClaim sub
        OAuth2Cache shm name=own&max_entries=16
        OAuth2Cache shm name=partner&max_entries=16
        SezzleeGuard ldap-user caller
        SezzleeGuard ldap-group caller
        SezzleeGuard ldap-attribute caller
        SezzleeGuard ldap-filter caller
        SezzleeGuard team caller
        SezzleeGuard env caller
        SezzleeGuard failing caller
        SezzleeGuard red-alias caller
        SetEnvIf X-Team ^red$ RED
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
    my @body = _some(2, sub { $self->_rule(1) });
    push @{ $self->{global} }, _section('SezzleePolicy P' . ++$self->{policies}, @body);
    return;
}

# Whether to put in something that reads more than the caller.
sub _impure ($self, $probability) {
    return 0 if !$self->{area}{may_be_impure} || !_chance($probability);
    return $self->{area}{impure} = 1;
}

sub _caller_test ($self) {
    my $name = $self->{area}{name} // 'a1';
    return pick("%{HTTP:X-Team} == 'red'", "-R '127.0.0.2'", "-n req('X-Team')",
        "%{REQUEST_METHOD} == 'POST'", "%{HTTPS} == 'on'",
        "%{SSL_CLIENT_S_DN_CN} == 'alice'", "%{SERVER_PROTOCOL} == 'HTTP/1.1'", '-z %{AUTH_TYPE}',
        "%{REQUEST_URI} =~ m#^/$name/item#", "%{REQUEST_URI} == '/$name/list'");
}

sub _argument_test ($self) {
    return pick("%{QUERY_STRING} =~ /q=7/", '%{REQUEST_URI} =~ m#/7$#',
        "%{REQUEST_URI} =~ /alice/ || %{HTTP:X-Team} == 'red'",
        "%{THE_REQUEST} =~ /7/");
}

sub _provider ($self) {
    if ($self->_impure(0.1)) {
        return pick('owner', 'failing', 'user %{QUERY_STRING} bob', 'file-owner',
            'expr ' . $self->_argument_test);
    }
    my $own = $PROVIDERS{ $self->{area}{login} // '' };
    return pick(@{$own}) if $own && _chance(0.4);
    my $provider = pick('all granted', 'all denied', 'valid-user', 'valid-user',
        'user alice', 'user bob carol', 'group staff', 'group admins',
        'ip 127.0.0.1', 'ip 127.0.0.2', 'local', 'method GET', 'method POST PUT',
        'team red', 'env RED', 'second-address', 'other-staff', 'red-alias',
        "expr %{REMOTE_USER} == 'bob'", 'user %{HTTP:X-Team} alice',
        'ssl', 'ssl-verify-client', "expr -n %{REMOTE_USER} && %{AUTH_TYPE} == 'Basic'",
        'expr ' . $self->_caller_test,
        $self->{policies} ? 'sezzlee-policy P' . (1 + int rand $self->{policies}) : ());
    my $text = join ' ', $provider, $provider =~ /sezzlee-policy/ ? @{ $self->{global} } : ();
    $self->{area}{reads}{$_} = 1 for $text =~ /REQUEST_URI|AUTH_TYPE/g;
    return $provider;
}

sub _limited ($self, @lines) {
    return @lines if $self->{plain} || !_chance(0.2);
    return _section(pick('Limit', 'LimitExcept') . ' ' . pick(@METHODS), @lines);
}

sub _rule ($self, $depth) {
    return 'Require ' . $self->_provider if !$depth || _chance(0.55);
    my $member = sub { $self->_member($depth - 1) };
    return _section('RequireAny', _some(3, $member)) if _chance(0.4);
    my @negative = (
        _chance(0.4) ? 'Require not ' . $self->_provider : (),
        _chance(0.3) ? _section('RequireNone', _some(2, $member)) : ());
    return _section('RequireAll', _chance(0.5)
        ? (@negative, _some(2, $member)) : (_some(2, $member), @negative));
}

# httpd refuses a <Limit> inside another.
sub _member ($self, $depth) {
    return $self->_rule($depth) if _chance(0.7);
    my @lines = do { local $self->{plain} = 1; $self->_rule($depth) };
    return $self->_limited(@lines);
}

sub _compat ($self) {
    my $from = sub { pick('all', '127.0.0.1', '127.0.0.2', 'env=RED') };
    return $self->_limited('Order ' . pick('allow,deny', 'deny,allow'),
        _some(2, sub { pick('Allow', 'Deny') . ' from ' . $from->() }),
        _chance(0.5) ? 'Satisfy ' . pick('any', 'all') : ());
}

sub _ifs ($self, $depth) {
    my $test = sub { $self->_impure(0.3) ? $self->_argument_test : $self->_caller_test };
    return _section('If "' . $test->() . '"', $self->_body($depth)),
        _chance(0.3) ? _section('ElseIf "' . $test->() . '"', $self->_body($depth)) : (),
        _chance(0.4) ? _section('Else', $self->_body($depth)) : ();
}

# Rules that were written for one login then meet another.
sub _other_login ($self) {
    return $self->_impure(1) ? login(pick(sort keys %LOGINS)) : ();
}

sub _body ($self, $depth = 2) {
    my @lines = (
        _chance(0.35) ? 'AuthMerging ' . pick(qw(And And Or Or Off)) : (),
        _chance(0.8) ? _some(2, sub { $self->_member(2) }) : (),
        _chance(0.12) ? _compat($self) : (),
        _chance(0.08) ? 'AuthUserFile ${ROOT}/' . pick(qw(users others)) : (),
        _chance(0.08) ? 'AuthGroupFile ${ROOT}/' . pick(qw(groups other-groups)) : (),
        _chance(0.1) ? 'AuthzSendForbiddenOnFailure On' : (),
        _chance(0.03) ? 'SSLRequireSSL' : (),
        $depth && _chance(0.2) ? $self->_ifs($depth - 1) : ());
    return @lines if $self->{in_htaccess};
    push @lines, $self->_other_login if _chance(0.15);
    push @lines, 'Use OnlyUser ' . pick(qw(alice bob)) if _chance(0.05);
    push @lines, 'AllowMethods ' . pick('GET', 'GET POST', 'reset') if _chance(0.05);
    return _section('IfModule authz_core_module', @lines) if _chance(0.1);
    return @lines if !_chance(0.1);
    my $file = 'included-' . keys %{ $self->{files} };
    $self->{files}{$file} = join "\n", @lines, '';
    return "Include \${ROOT}/$file";
}

sub _maybe ($self, $probability, $head) {
    return _chance($probability) ? _section($head, $self->_body) : ();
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
    return _some(3, sub {
        $self->_maybe(0.8, pick($self->_impure(0.3) ? @partial : @whole));
    });
}

sub _htaccess ($self, $directory, @routing) {
    local $self->{in_htaccess} = 1;
    my @lines = (_chance(0.5) ? $self->_body : (), @routing,
        $self->_impure(0.15) ? _section('FilesMatch "\.php$"', $self->_body) : ());
    $self->{files}{"$directory/.htaccess"} = join "\n", @lines, '' if @lines;
    return;
}

sub _login ($self) {
    return login($self->{area}{login}),
        'AuthGroupFile ${ROOT}/groups', 'Require ' . $self->_provider;
}

sub _directory ($self, $directory, @lines) {
    return _section("Directory \${ROOT}/$directory", $self->_login, 'AllowOverride All',
        'Options FollowSymLinks', @lines, _chance(0.3) ? $self->_body : ());
}

sub _static ($self, $name, $directory = "htdocs/$name") {
    $self->{files}{"$directory/$_"} = 'x' for qw(list item/7/notes item/alice item/x.php);
    $self->_htaccess($_) for $directory, "$directory/item";
    $self->_htaccess("$directory/item/$_") for grep { $self->_impure(0.15) } qw(7 -1 .known);
    return $self->_directory($directory),
        _section("Directory \${ROOT}/$directory",
            $self->_impure(0.2) ? _section('Files ' . pick(qw(list alice *.php)), $self->_body) : ()),
        $self->_maybe(0.3, "Directory \${ROOT}/$directory/item"),
        $self->_maybe(0.15, "DirectoryMatch /$directory/item/"),
        $self->_impure(0.15) ? $self->_maybe(1, "Directory \${ROOT}/$directory/*/7") : ();
}

sub _aliased ($self, $name) {
    return pick("Alias /$name \${ROOT}/elsewhere/$name",
            "AliasMatch ^/$name/(.*)\$ \${ROOT}/elsewhere/$name/\$1",
            "RewriteRule ^/$name/(.*)\$ \${ROOT}/elsewhere/$name/\$1 [L]"),
        $self->_static($name, "elsewhere/$name");
}

sub _proxied ($self, $name) {
    my $url = "\${BACKEND}/$name-app";
    return pick("ProxyPass /$name/ $url/", "ProxyPassMatch ^/$name/(.*)\$ $url/\$1",
            "RewriteRule ^/$name/(.*)\$ $url/\$1 [P]",
            join "\n", _section("Location /$name/", "ProxyPass $url/")),
        _section("Proxy $url/", $self->_login),
        $self->_maybe(0.3, pick("Proxy $url/item", "ProxyMatch ^$url/list\$")),
        $self->_impure(0.2) ? $self->_maybe(1, "Proxy $url/item/7*") : ();
}

sub _front_controller ($self, $name) {
    my @rewrite = ('RewriteEngine On', 'RewriteCond %{REQUEST_FILENAME} !-f',
        'RewriteCond %{REQUEST_FILENAME} !-d',
        pick('RewriteRule ^ index.php [L]', 'RewriteRule ^(.*)$ index.php/$1 [L]',
            "RewriteRule . /$name/index.php [END]"));
    $self->{files}{"htdocs/$name/index.php"} = 'x';
    my $falls_back = _chance(0.25);
    # httpd checks the fallback as a GET, or not at all.
    $self->{area}{impure} ||= $falls_back;
    $self->_htaccess("htdocs/$name",
        $falls_back ? "FallbackResource /$name/index.php" : @rewrite);
    return $self->_directory("htdocs/$name", $self->_maybe(0.4, 'Files index.php')),
        $self->_maybe(0.3, "Location /$name/index.php");
}

sub _rewritten ($self, $name) {
    return "RewriteRule ^/$name/(.*) /$name-new/\$1" . pick(' [PT]', ' [L]', ''),
        $self->_static("$name-new"), $self->_maybe(0.5, "Location /$name-new");
}

# `$root` is what the patterns see before "item/", and `$base` starts a target.
sub _rewrite_rule ($root, $base) {
    my $cond = sub {
        'RewriteCond ' . pick('%{HTTP:X-Team} =red', '%{REMOTE_ADDR} \.2$',
            '%{REQUEST_METHOD} !=GET', '%{QUERY_STRING} q=7', '%{QUERY_STRING} ^$',
            '%{REQUEST_FILENAME} !-f', '%{REQUEST_FILENAME} -d', '$1 ^7',
            '%{REQUEST_URI} !/notes', '%{ENV:REDIRECT_STATUS} ^$');
    };
    my @conds = _chance(0.5) ? () : _some(2, $cond);
    $conds[0] .= ' [OR]' if @conds > 1 && _chance(0.5);
    my $pattern = pick('(list)$', 'item/([^/]+)$', 'item/(\d+)', '(.*)/notes$', 'item/(.*)', '(.*)');
    my $action = pick('- [F]', '- [L]', '- [S=1]', '- [C]', '- [END]', "${base}x [R=302,L]",
        map { $base . pick('list', 'item/alice', 'item/$1', 'item/', 'list?q=7', 'item/7/notes') . $_ }
            '', ' [L]', ' [L,QSA]', ' [END]', ' [PT]', ' [DPI,L]');
    return @conds, "RewriteRule ^$root$pattern $action";
}

sub _tangled ($self, $name) {
    $self->{area}{impure} = 1;
    my @lines = $self->_static($name);
    $self->{files}{"htdocs/$name/item/index.html"} = 'x';
    for my $directory (grep { _chance(0.6) } $name, "$name/item") {
        my $is_top = $directory eq $name;
        $self->{files}{"htdocs/$directory/.htaccess"} .= join "\n", 'RewriteEngine On',
            _chance(0.3) ? "RewriteBase /$directory" : (),
            _chance(0.2) ? 'RewriteOptions ' . pick(qw(Inherit InheritBefore InheritDown)) : (),
            _chance(0.1) ? "RedirectMatch 403 ^/$name/item/7" : (),
            _some(3, sub { _rewrite_rule('', $is_top && _chance(0.6) ? '' : "/$name/") }), '';
    }
    # The last rule keeps a chain or a skip from reaching the next area.
    return @lines, _chance(0.5) ? () : (_some(3, sub { _rewrite_rule("/$name/", "/$name/") }),
        'RewriteRule ^/never$ - [L]');
}

sub _refusal ($self, $name) {
    my $cond = $self->_impure(0.4)
        ? pick('%{QUERY_STRING} q=7', '%{REQUEST_URI} /7$', '%{THE_REQUEST} alice')
        : pick('%{HTTP:X-Team} =red', '%{REMOTE_ADDR} !^127\.0\.0\.1$',
            '%{REQUEST_METHOD} ^(PUT|POST)$', '%{HTTPS} on', 'expr "-R \'127.0.0.2\'"');
    return "RewriteCond $cond", "RewriteRule ^/$name/ - [F]";
}

sub _area ($self, $name) {
    my $area = $self->{area} = { name => $name, may_be_impure => _chance(0.5),
        login => pick('file', 'file', sort keys %LOGINS) };
    my $kind = pick(\&_static, \&_aliased, \&_proxied, \&_proxied, \&_front_controller,
        \&_rewritten, \&_tangled);
    my @lines = (_chance(0.15) ? $self->_refusal($name) : (), $self->$kind($name),
        $self->_locations($name));
    # After an internal redirect, httpd may or may not read a rule on the path again.
    $area->{impure} ||= $kind == \&_front_controller && $area->{reads}{REQUEST_URI};
    # The type of a certificate's user, or of a kept one, differs between versions and modules.
    $area->{impure} ||= $area->{reads}{AUTH_TYPE} && ($area->{login} eq 'tls'
        || $kind == \&_front_controller && $area->{login} =~ /oauth|partner/);
    my @methods = shuffle @METHODS;
    my $is_greedy = $self->{decodes_slashes} && _chance(0.3);
    my @routes = (
        [pick('list', 'item/'), undef, ''],
        ['list', { name => 'q', in => 'query' }, '?q=7', '?q=x', ''],
        ['item/{id}', @{ $is_greedy ? $GREEDY_PARAMETER : pick(@TEXT_PARAMETERS) }],
        ['item/{id}/notes', @{ pick(@TYPED_PARAMETERS) }]);
    for my $route (@routes) {
        my ($template, $parameter, @values) = @{$route};
        my @targets = map { "/$name/$template" =~ s/\{.*\}|\z/$_/r } @values;
        my $odd = qr{(?:/|%2F)[.]|%2F\z};
        push @{ $self->{tools} }, {
            name => "${name}_" . @{ $self->{tools} },
            method => $methods[@{ $self->{tools} } % 3], template => "/$name/$template",
            parameters => [$parameter ? { name => 'id', in => 'path', %{$parameter} } : ()],
            # httpd checks a directory's index as a GET, or not at all.
            pure => !$area->{impure} && $template ne 'item/' && !($parameter // {})->{allowReserved},
            targets => [grep { !/$odd/ } @targets], odd_targets => [grep { /$odd/ } @targets],
        };
    }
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

Each area is a URL prefix with four tools, served from files, an alias, a proxy,
a front controller or rewrites, behind a password file, LDAP, a token or a client
certificate. The object has C<config> and C<files> for L<Sezzlee::Httpd>, and
C<tools>: C<{name, method, template, parameters, targets, odd_targets, pure}>.
C<targets> are requests that the tool could make, and C<odd_targets> those with
a value that starts with a dot or ends in a slash. C<pure> says that every rule
of its area reads only the caller.

C<server_options()> are the other options of the server, and start the backend
and the directory that it needs. C<login($kind)> gives the authentication lines
of areas, and C<token($key, %claims)> a header signed with C<KEY> or C<PARTNER_KEY>.

=cut
