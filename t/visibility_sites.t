# Configurations as they are deployed: each decision beside the status of a real call.
use v5.36;

use Sezzlee::Fixtures qw(basic_auth bearer certificate htpasswd tls_host);
use Sezzlee::Httpd ();
use Sezzlee::Lua qw(runs_lua_blocks);
use Sezzlee::Services qw(slapd);
use Sezzlee::Site qw($DEBIAN $FRONT_CONTROLLER $IS_MISSING $LOGIN $PROXY answers_are site site_answers);
use Test::More;

subtest "front controllers in Debian's layout" => sub {
    my %rules = (
        'into path info' => "${IS_MISSING}RewriteRule ^([\\s\\S]*)\$ index.php/\$1 [L,NC,QSA]\n",
        'into a public directory' => "RewriteRule ^(.*)\$ public/\$1 [L]\n",
        'after a canonical host' => <<~'RULES' . $FRONT_CONTROLLER,
            RewriteCond %{HTTP_HOST} ^www\.(.+)$ [NC]
            RewriteRule ^ http://%1%{REQUEST_URI} [R=301,L]
            RULES
        'that finds its base before its path' => <<~'RULES' . "${IS_MISSING}RewriteRule ^ %{ENV:CWD}index.php [L]\n",
            RewriteCond $0|%{REQUEST_URI} ([^|]*)\|(.*)\1$
            RewriteRule .* - [E=CWD:%2]
            RULES
        'that finds its base from a group' => <<~'RULES',
            RewriteCond %{REQUEST_FILENAME} -s [OR]
            RewriteCond %{REQUEST_FILENAME} -l [OR]
            RewriteCond %{REQUEST_FILENAME} -d
            RewriteRule ^.*$ - [L]
            RewriteCond %{REQUEST_URI}::$1 ^(/.+)/(.*)::\2$
            RewriteRule ^(.*) - [E=BASE:%1]
            RewriteRule ^(.*)$ %{ENV:BASE}/index.php [L]
            RULES
    );
    for my $name (sort keys %rules) {
        my %public = ('GET /posts' => 'allow 200', 'DELETE /posts/{id}' => 'allow 200');
        my $httpd = site_answers("$name: bob",
            "$DEBIAN<Location /admin>\n${LOGIN}Require user alice\n</Location>",
            { %public, 'POST /admin/users/{id}' => 'deny 401' },
            headers => { basic_auth('bob') },
            files => { 'htdocs/.htaccess' => "RewriteEngine On\n$rules{$name}",
                'htdocs/public/.htaccess' => "RewriteEngine On\n$FRONT_CONTROLLER",
                map { ("htdocs/$_" => 'x') } qw(index.php public/index.php) });
        answers_are($httpd, { basic_auth('alice') },
            { %public, 'POST /admin/users/{id}' => 'allow 200' }, "$name: alice");
    }
};

subtest 'long lists of blocked clients' => sub {
    my %rules = (
        'one rule' => join('', map { "RewriteCond %{HTTP_USER_AGENT} ^Bot$_\$ [NC,OR]\n" } 1 .. 400)
            . "RewriteCond %{HTTP_USER_AGENT} ^Last\nRewriteRule ^/api - [F,L]\n",
        'many rules' => join '', map { <<~"RULE" } 1 .. 40,
            RewriteCond %{HTTP_USER_AGENT} ^Bot$_\$
            RewriteCond %{REMOTE_ADDR} !^10\\.0\\.$_\\.
            RewriteRule ^/api - [F]
            RULE
    );
    for my $name (sort keys %rules) {
        my $httpd = site_answers("$name: another client", "RewriteEngine On\n$rules{$name}$PROXY",
            { 'GET /api/posts/{id}' => 'allow 200' }, headers => { 'User-Agent' => 'Agent' });
        answers_are($httpd, { 'User-Agent' => 'Bot37' }, { 'GET /api/posts/{id}' => 'deny 403' },
            "$name: a listed one");
    }
};

site_answers('a proxy that tells WebSockets apart', <<~'CONF', { 'GET /posts/{id}' => 'allow 200' });
    <Proxy *>
        Require all granted
    </Proxy>
    RewriteEngine On
    RewriteCond %{HTTP:Upgrade} =websocket [NC]
    RewriteRule ^/(.*) - [F]
    RewriteCond %{HTTP:Upgrade} !=websocket [NC]
    RewriteRule ^/(posts.*) ${BACKEND}/$1 [P,L]
    CONF

site_answers('a virtual host that only sets no-proxy', <<~'CONF', { 'GET /api/a' => 'unknown 403' });
    ProxyPass /api/ ${BACKEND}/
    <Proxy *>
        Require all granted
    </Proxy>
    <Directory ${ROOT}/htdocs>
        Require all denied
    </Directory>
    <VirtualHost *:${PORT}>
        SetEnvIf Request_URI ^/api/a no-proxy
    </VirtualHost>
    CONF

site_answers("an <If> that changes a directory's routing", $DEBIAN . <<~'CONF',
    <Files secret.txt>
        Require all denied
    </Files>
    <Directory ${ROOT}/htdocs/index>
        <If "-R '127.0.0.1'">
            DirectoryIndex secret.txt
        </If>
    </Directory>
    <Directory ${ROOT}/htdocs/engine>
        RewriteEngine On
        RewriteRule ^a - [F]
        <If "-R '127.0.0.1'">
            RewriteEngine Off
        </If>
    </Directory>
    CONF
    { 'GET /index/' => 'unknown 403', 'GET /engine/a' => 'unknown 200' },
    files => { map { ("htdocs/$_" => 'x') } qw(index/index.html index/secret.txt engine/a) });

site_answers("an <If> that turns the server's rules off", $PROXY . <<~'CONF',
    RewriteEngine On
    RewriteRule ^/api/ - [F]
    <If "%{REQUEST_URI} =~ m#^/api/open#">
        RewriteEngine Off
    </If>
    CONF
    { 'GET /api/open' => 'unknown 200', 'GET /api/closed' => 'deny 403' });

subtest 'credentials that are replaced before a front controller' => sub {
    for my $line ('RequestHeader unset Authorization', 'AuthBasicFake other password') {
        site_answers($line, "$DEBIAN<Directory \${ROOT}/htdocs/app>\n${LOGIN}Require valid-user\n"
                . "$line\nRewriteEngine On\n$FRONT_CONTROLLER</Directory>",
            { 'GET /app/posts' => 'unknown 401' },
            headers => { basic_auth('alice') }, files => { 'htdocs/app/index.php' => 'x' });
    }
};

subtest 'a token and a front controller' => sub {
    my $key = 'k' x 32;
    my $token = "AuthType oauth2\nOAuth2TokenVerify plain $key\n";
    my $reads = "Require oauth2_claim scope:read\n";
    my $rewrite = "RewriteEngine On\n$FRONT_CONTROLLER";
    # The lines of a directory, then those of its index.php.
    my %apps = (
        kept => ["$token$reads$rewrite", "$LOGIN$reads"],
        other => ["$token$reads$rewrite", "${LOGIN}Require user alice\n"],
        late => [$rewrite, "$token$reads"],
        asked => ["${token}Require oauth2_claim a:b\nRequire local\n$rewrite", $reads],
        fallback => ["FallbackResource /fallback/index.php\n", "$token$reads"],
    );
    my $config = join '', $DEBIAN, map {
        "<Directory \${ROOT}/htdocs/$_>\n$apps{$_}[0]<Files index.php>\n$apps{$_}[1]</Files>\n</Directory>\n"
    } sort keys %apps;
    my @options = (headers => { bearer($key, sub => 'alice', scope => 'read') },
        files => { map { ("htdocs/$_/index.php" => 'x') } keys %apps }, expect => [qr/AH00027|AH01614/]);
    site_answers('mod_oauth2 keeps to the first request that it meets', $config, {
        'GET /kept/a' => 'allow 200', 'GET /other/a' => 'deny 401', 'GET /late/a' => 'allow 200',
        'GET /asked/a' => 'unknown 500', 'GET /fallback/a' => 'unknown 500',
    }, @options, modules => ['oauth2']);
    site_answers('loaded first, it keeps the user for any AuthType', $config,
        { 'GET /other/a' => 'allow 200' }, @options, first_modules => ['oauth2']);
};

subtest 'Satisfy Any and TLS' => sub {
    my $httpd = site($PROXY . tls_host('SSLVerifyClient optional') . <<~"CONF",
        <Location /api>
            ${LOGIN}Require valid-user
            Satisfy Any
            SSLRequireSSL
        </Location>
        <Location /api/strict>
            SSLOptions +StrictRequire
        </Location>
        <Location /api/named>
            SSLUserName SSL_CLIENT_S_DN_CN
            Deny from all
            Satisfy Any
        </Location>
        <Location /api/typed>
            SSLUserName SSL_CLIENT_S_DN_CN
            Require expr "%{AUTH_TYPE} in {'', 'ClientCert'}"
            Satisfy All
        </Location>
        CONF
        [map { "GET /api/$_" } qw(lifted strict named typed)],
        modules => [qw(access_compat ssl)], ports => ['tls'], expect => [qr/AH02219|AH01797/]);
    answers_are($httpd, { basic_auth('alice') },
        { 'GET /api/lifted' => 'allow 200', 'GET /api/strict' => 'unknown 403' },
        'a password makes up for SSLRequireSSL');
    my @certified = (port => $httpd->port('tls'), tls => certificate('alice'));
    answers_are($httpd, {}, { 'GET /api/named' => 'deny 401' },
        'after a Deny, SSLUserName names nobody', @certified);
    answers_are($httpd, {}, { 'GET /api/typed' => 'unknown 200' },
        "the AUTH_TYPE of a certificate's user depends on httpd's version", @certified);
};

subtest 'the protocol and the type of login' => sub {
    my $is_basic = q{Require expr "-n %{REMOTE_USER} && %{AUTH_TYPE} == 'Basic'"};
    my $httpd = site_answers('as a call has them', $DEBIAN . $PROXY . <<~"CONF",
        Protocols h2c http/1.1
        <Location /api>
            $LOGIN$is_basic
        </Location>
        <Location /api/lower>
            AuthType basic
        </Location>
        <Location /api/early>
            Require expr "%{AUTH_TYPE} == 'Basic'"
        </Location>
        <Location /api/protocol>
            Require expr "-n %{REMOTE_USER} && %{SERVER_PROTOCOL} == 'HTTP/1.1'"
        </Location>
        <Location /index/index.html>
            Require expr "%{SERVER_PROTOCOL} == 'HTTP/1.1'"
        </Location>
        CONF
        { 'GET /api/upper' => 'allow 200', 'GET /api/lower' => 'deny 401', 'GET /api/early' => 'deny 403',
            'GET /api/protocol' => 'allow 200', 'GET /index/' => 'deny 403' },
        headers => { basic_auth('alice') }, modules => ['http2'],
        login => "${LOGIN}Require valid-user", endpoint => 'SezzleeVisibilityCache 0',
        files => { 'htdocs/index/index.html' => 'x' });
    answers_are($httpd, { basic_auth('alice') }, { 'GET /api/protocol' => 'allow 200' },
        'for a caller on HTTP/2', http2 => 1);
};

subtest 'scripts in the configuration' => sub {
    site_answers('an inline Lua hook', $PROXY . <<~'CONF',
        <Location /api/closed>
        <LuaHookAccessChecker check>
        function check(r) return 403 end
        </LuaHookAccessChecker>
        </Location>
        CONF
        { 'GET /api/closed' => runs_lua_blocks() ? 'unknown 403' : 'unknown 500' },
        modules => ['lua'], expect => [qr/AH01482|AH01477/]);
    site_answers('a virtual host that Perl makes', $PROXY . <<~'CONF',
        <Perl>
        $VirtualHost{'*:${PORT}'} = { ServerName => 'made.test' };
        </Perl>
        CONF
        { 'GET /api/a' => 'unknown 200' }, modules => ['perl'], mpm => 'prefork');
};

subtest 'what a probe cannot see' => sub {
    my @probes = (endpoint => 'SezzleeVisibilityTier probe');
    site_answers("a handler's guard behind a map", $PROXY . <<~'CONF',
        RewriteEngine On
        RewriteMap lower int:tolower
        RewriteRule ^/api/(.*) /api/${lower:$1} [PT]
        <Location /api/guarded>
            SezzleeHandlerGuard undeclared
        </Location>
        CONF
        { 'GET /api/guarded/{id}' => 'unknown 200' }, @probes);
    site_answers("an Action's script", $DEBIAN . <<~'CONF',
        Action text/plain /closed/script
        <Location /closed>
            Require all denied
        </Location>
        CONF
        { 'GET /a.txt' => 'unknown 403' }, @probes,
        modules => ['actions'], files => { 'htdocs/a.txt' => 'x' });
};

subtest 'listing leaves no login in a cache that routes share' => sub {
    my %rules = (declared => 'valid-user', probe => q{expr "-n %{REMOTE_USER} && -z reqenv('X')"});
    for my $tier (sort keys %rules) {
        my $httpd = site($PROXY . <<~"CONF", ['GET /api/a'],
            AuthnCacheSOCache shmcb
            <Location /api>
                ${LOGIN}AuthBasicProvider socache file
                AuthnCacheProvideFor file
                Require $rules{$tier}
            </Location>
            <Location /api/b>
                AuthUserFile others
            </Location>
            CONF
            endpoint => "SezzleeVisibilityTier $tier",
            modules => [qw(authn_socache socache_shmcb)], files => { others => htpasswd('carol') });
        my $alice = $httpd->client(headers => { basic_auth('alice') });
        is_deeply $alice->visible, { get_api_a => 'allow' }, "$tier: one route knows alice";
        is $alice->get('/api/b')->{status}, 401, "$tier: the other still does not";
    }
};

subtest 'any LDAP line resets the others' => sub {
    my $directory = slapd(<<~'LDIF');
        dn: uid=alice,dc=example,dc=org
        objectClass: inetOrgPerson
        uid: alice
        cn: alice
        sn: alice
        userPassword: alice-password

        dn: cn=staff,dc=example,dc=org
        objectClass: groupOfNames
        cn: staff
        member: uid=alice,dc=example,dc=org
        LDIF
    my $url = 'AuthLDAPURL ldap://127.0.0.1:' . $directory->port . '/dc=example,dc=org?uid';
    site_answers('the group attribute', $PROXY . <<~"CONF",
        SezzleeGuard ldap-group caller
        <Location /api>
            AuthType Basic
            AuthName test
            AuthBasicProvider ldap
            $url
            AuthLDAPGroupAttribute owner
            Require ldap-group cn=staff,dc=example,dc=org
        </Location>
        <Location /api/members>
            $url
        </Location>
        CONF
        { 'GET /api/owners' => 'deny 401', 'GET /api/members' => 'allow 200' },
        headers => { basic_auth('alice') }, modules => [qw(ldap authnz_ldap)]);
};

subtest 'token verifiers that no endpoint can reach' => sub {
    my $hosts = join '', map { <<~"CONF" } qw(one two);
        <VirtualHost *:\${PORT}>
            ServerName $_.test
            <Location />
                OAuth2TokenVerify plain key-$_
            </Location>
        </VirtualHost>
        CONF
    my $endpoint = qq{<Location /mcp>\nSetHandler sezzlee\nSezzleeTool a GET /a "A"\n</Location>\n};
    my $httpd = Sezzlee::Httpd->new(modules => ['oauth2']);
    ok $httpd->configure("$hosts<VirtualHost *:\${PORT}>\n$endpoint</VirtualHost>")->check->{ok},
        'may share a cache';
    like $httpd->configure($hosts . $endpoint)->check->{output}, qr/SZ0200/,
        'but not once they inherit one';
};

subtest 'directory sections that name files' => sub {
    my %files = map { ("htdocs/$_" => 'x') }
        qw(wild/7 wild/a named/a plain/a index/index.html match/index.html front/app.html);
    my $config = <<~'CONF';
        <Directory ${ROOT}/htdocs>
            Require all granted
        </Directory>
        <Directory ${ROOT}/htdocs/plain>
            Options SymLinksIfOwnerMatch
        </Directory>
        <Directory ${ROOT}/htdocs/front>
            RewriteEngine On
            RewriteRule ^near$ app.html
            RewriteRule ^far$ /named/a
        </Directory>
        <DirectoryMatch "/(match|front)/[^/]+\.html">
            Require all denied
        </DirectoryMatch>
        CONF
    $config .= "<Directory \${ROOT}/htdocs/$_>\nRequire all denied\n</Directory>\n"
        for qw(wild/* named/a plain/a index/*);
    site_answers('a file is entered like a directory, under FollowSymLinks alone', $config, {
        'GET /wild/a' => 'deny 403', 'GET /wild/{id}' => 'unknown 403',
        'GET /wild/missing' => 'allow 404', 'GET /wild/a/more' => 'allow 404',
        'GET /named/a' => 'deny 403', 'GET /plain/a' => 'allow 200',
    }, files => \%files);
    site_answers('a second look-up in one directory keeps the sections of the first', $config, {
        'GET /index/' => 'allow 200', 'GET /index/index.html' => 'deny 403',
        'GET /match/' => 'allow 200', 'GET /match/index.html' => 'deny 403',
        'GET /front/near' => 'allow 200', 'GET /front/far' => 'deny 403',
    }, files => \%files);
};

done_testing;
