# Which rules are found for a route, wherever they stand.
use v5.36;

use Sezzlee::Backend ();
use Sezzlee::Fixtures qw(basic_auth certificate htpasswd test_module verified_client);
use Sezzlee::Httpd ();
use Sezzlee::Util qw(wait_until);
use Test::More;

my $backend = Sezzlee::Backend->start;
my $LOGIN = <<~'CONF';
    AuthType Basic
    AuthName test
    AuthUserFile ${ROOT}/users
    CONF

sub site ($config, $tools, %options) {
    my $lines = join "\n", map { qq{SezzleeTool $_ $tools->{$_} "A tool"} } sort keys %{$tools};
    return Sezzlee::Httpd->start(%options,
        modules => [test_module('guards'), qw(auth_basic authn_file alias dir mime proxy
            proxy_http rewrite access_compat allowmethods), @{ $options{modules} // [] }],
        env => { GUARDS_ANSWER => 1 }, define => { BACKEND => $backend->url },
        files => { users => htpasswd(qw(alice bob)), %{ $options{files} // {} } },
        config => "$config\n<Location /mcp>\nSetHandler sezzlee\n$lines\n</Location>\n");
}

sub seen_by ($httpd, $user, %options) {
    return $httpd->client(headers => { $user ? basic_auth($user) : () }, %options)->visible;
}

my %FRONT_CONTROLLERS = (
    plain => <<~'RULES',
        RewriteCond %{REQUEST_FILENAME} !-f
        RewriteCond %{REQUEST_FILENAME} !-d
        RewriteRule ^ index.php [QSA,L]
        RULES
    'with a base' => <<~'RULES',
        RewriteRule .* - [E=HTTP_AUTHORIZATION:%{HTTP:Authorization}]
        RewriteBase /
        RewriteRule ^index\.php$ - [L]
        RewriteCond %{REQUEST_FILENAME} !-f
        RewriteCond %{REQUEST_FILENAME} !-d
        RewriteRule . /index.php [L]
        RULES
    'that trims slashes' => <<~'RULES',
        RewriteCond %{HTTP:Authorization} .
        RewriteRule .* - [E=HTTP_AUTHORIZATION:%{HTTP:Authorization}]
        RewriteCond %{REQUEST_FILENAME} !-d
        RewriteCond %{REQUEST_URI} (.+)/$
        RewriteRule ^ %1 [L,R=301]
        RewriteCond %{REQUEST_FILENAME} !-d
        RewriteCond %{REQUEST_FILENAME} !-f
        RewriteRule ^ index.php [L]
        RULES
    'that finds its base' => <<~'RULES',
        RewriteCond %{REQUEST_URI}::$0 ^(/.+)/(.*)::\2$
        RewriteRule .* - [E=BASE:%1]
        RewriteCond %{ENV:REDIRECT_STATUS} =""
        RewriteRule ^index\.php(?:/(.*)|$) %{ENV:BASE}/$1 [R=301,L]
        RewriteCond %{REQUEST_FILENAME} !-f
        RewriteRule ^ %{ENV:BASE}/index.php [L]
        RULES
    'by file tests' => <<~'RULES',
        RewriteCond %{REQUEST_FILENAME} -s [OR]
        RewriteCond %{REQUEST_FILENAME} -l [OR]
        RewriteCond %{REQUEST_FILENAME} -d
        RewriteRule ^.*$ - [NC,L]
        RewriteRule ^(.*)$ index.php?path=$1 [L,QSA]
        RULES
    'by fallback' => "FallbackResource /index.php\n",
);

subtest "Debian's defaults around a PHP application" => sub {
    my %tools = (order => 'GET /api/orders/{id}', add => 'POST /api/orders',
        page => 'GET /pages/{slug}', file => 'GET /files/{name}');
    my $httpd = site(<<~"CONF", \%tools,
        <Directory />
            Options FollowSymLinks
            AllowOverride None
            Require all denied
        </Directory>
        <Directory \${ROOT}/htdocs/>
            Options Indexes FollowSymLinks
            AllowOverride All
            Require all granted
        </Directory>
        <FilesMatch "^\\.ht">
            Require all denied
        </FilesMatch>
        <FilesMatch ".+\\.ph(?:ar|p|tml)\$">
            SetHandler application/x-httpd-php
        </FilesMatch>
        <FilesMatch "^\\.ph(?:ar|p|ps|tml)\$">
            Require all denied
        </FilesMatch>
        RedirectMatch 404 /\\.git
        <DirectoryMatch "/\\.svn">
            Require all denied
        </DirectoryMatch>
        <LocationMatch "^/(server-status|internal/.*\\.log)\$">
            Require local
        </LocationMatch>
        Alias /icons/ /usr/share/apache2/icons/
        <Location /api/orders>
            $LOGIN
            Require user alice
        </Location>
        CONF
        files => { 'htdocs/index.php' => 'x', 'htdocs/files/a.txt' => 'x',
            'htdocs/.htaccess' => '' }, expect => [qr/AH01630/]);
    my %open = (page => 'allow', file => 'allow');
    for my $name (sort keys %FRONT_CONTROLLERS) {
        $httpd->put('htdocs/.htaccess', "RewriteEngine On\n$FRONT_CONTROLLERS{$name}");
        $httpd->graceful;
        is_deeply seen_by($httpd, 'alice'), { %open, order => 'allow', add => 'allow' },
            "a front controller $name is decided";
        is_deeply seen_by($httpd, 'bob'), \%open, '... for a refused caller too';

        $httpd->put('htdocs/.htaccess', "RewriteEngine On\n$FRONT_CONTROLLERS{$name}"
            . "<Files index.php>\nRequire all denied\n</Files>\n");
        $httpd->graceful;
        is_deeply seen_by($httpd, ''), { file => 'unknown' }, '... and its own rules count';
        is $httpd->client->get('/pages/x')->{status}, 403, '... as they do for httpd';
    }
};

subtest 'sections that cover only some values' => sub {
    my $httpd = site(<<~"CONF", { map { $_ => "GET /$_/{id}" } qw(one regex closed query) });
        ProxyPass / \${BACKEND}/
        <LocationMatch ^/(?!mcp)>
            $LOGIN
            Require user alice
        </LocationMatch>
        <Location /one/7>
            Require all denied
        </Location>
        <LocationMatch ^/regex/[a-z]+\$>
            Require all denied
        </LocationMatch>
        <Location /closed/7>
            Require valid-user
        </Location>
        <If "%{QUERY_STRING} =~ /debug/">
            Require all denied
        </If>
        CONF
    is_deeply seen_by($httpd, 'alice'),
        { one => 'unknown', regex => 'unknown', closed => 'allow', query => 'allow' },
        'unknown only where the outcome hangs on the value';
    is_deeply seen_by($httpd, 'bob'), { closed => 'unknown' }, 'refused for every value is deny';

    my %tools = (number => 'GET /number/{id:integer}', search => 'GET /s?q={q}',
        read => 'GET /methods', write => 'PUT /methods');
    $httpd = site(<<~"CONF", \%tools);
        ProxyPass / \${BACKEND}/
        <Location />
            Require all granted
        </Location>
        <LocationMatch ^/number/[a-z]+\$>
            Require all denied
        </LocationMatch>
        <Location /s>
            <If "%{QUERY_STRING} =~ /debug/">
                Require all denied
            </If>
        </Location>
        <Location /methods>
            AllowMethods GET
        </Location>
        CONF
    is_deeply seen_by($httpd, ''), { number => 'allow', search => 'unknown', read => 'allow' },
        "a parameter's type, the query and AllowMethods count";
};

subtest 'no rule, and the backend as the judge' => sub {
    my $secured = { security => [{ key => [] }] };
    my $httpd = Sezzlee::Httpd->start(modules => [qw(proxy proxy_http)],
        define => { BACKEND => $backend->url },
        files => { 'api.json' => {
            openapi => '3.0.3', info => { title => 'x', version => '1' },
            components => { securitySchemes => { key => { type => 'http', scheme => 'bearer' } } },
            paths => {
                '/bare' => { get => { operationId => 'bare' } },
                '/open/free' => { get => { operationId => 'free' } },
                '/open/keyed' => { get => { operationId => 'keyed', %{$secured} } },
                '/open/declared' => { get => { operationId => 'declared', %{$secured} } },
                '/open/header' => { get => { operationId => 'header', parameters =>
                    [{ name => 'X-Team', in => 'header', schema => { type => 'string' } }] } },
            } } },
        config => <<~'CONF');
        ProxyPass / ${BACKEND}/
        <Location /open>
            Require expr "%{HTTP:X-Team} != 'banned'"
        </Location>
        <Location /open/declared>
            SezzleeHandlerGuard anonymous=yes
        </Location>
        <Location /mcp>
            SetHandler sezzlee
            SezzleeOpenAPI ${ROOT}/api.json
        </Location>
        CONF
    is_deeply seen_by($httpd, ''), { bare => 'unknown', free => 'allow', keyed => 'unknown',
        declared => 'allow', header => 'unknown' }, 'each row of the table';
    is scalar $backend->requests, 0, 'listing has reached no backend';
};

subtest 'rewrites' => sub {
    my $httpd = site(<<~"CONF", { map { $_ => "GET /$_/{id}" } qw(old gone moved mapped) },
        RewriteEngine On
        RewriteMap keys prg:\${ROOT}/map
        RewriteCond %{HTTP:X-Forwarded-Proto} =http
        RewriteRule ^/(?!mcp) https://%{HTTP_HOST}%{REQUEST_URI} [R=301,L]
        RewriteRule ^/old/(.*) /new/\$1 [PT]
        RewriteRule ^/gone/ - [F]
        RewriteRule ^/mapped/(.*) /\${keys:\$1} [PT]
        Redirect /moved /new
        <Location />
            Require all granted
        </Location>
        <Location /new>
            $LOGIN
            Require user alice
        </Location>
        CONF
        files => { map => qq{#!/bin/sh\nwhile read -r key; do echo fed >&2; echo x; done\n} });
    my %beyond_sight = (moved => 'unknown', mapped => 'unknown');
    is_deeply seen_by($httpd, 'alice'), { old => 'allow', %beyond_sight }, "the target's rules admit";
    is_deeply seen_by($httpd, 'bob'), \%beyond_sight, '... and refuse';
    is_deeply $httpd->client(headers => { 'X-Forwarded-Proto' => 'http' })->visible,
        { %beyond_sight, old => 'unknown', gone => 'unknown' },
        'a redirect to https concerns only those whom it redirects';
    unlike $httpd->error_log, qr/fed/, 'no map program was fed';
};

subtest 'long lists of robots and redirects' => sub {
    my $config = join '', "RewriteEngine On\n<Location />\nRequire all granted\n</Location>\n",
        (map { "RewriteCond %{HTTP_USER_AGENT} ^Bot$_\$ [NC,OR]\n" } 1 .. 300),
        "RewriteCond %{HTTP_USER_AGENT} ^Last\nRewriteRule ^/a - [F]\n",
        (map { "RewriteCond %{HTTP:X-Team} =$_\nRewriteCond %{HTTPS} off\nRewriteRule ^/b - [F]\n" } 1 .. 20),
        map { "RewriteRule page-$_.html /new [R]\n" } 1 .. 300;
    my $httpd = site($config, { a => 'GET /a', b => 'GET /b/{n:integer}' });
    is_deeply seen_by($httpd, ''), { a => 'allow', b => 'allow' }, 'leave others decided';
    is_deeply $httpd->client(headers => { 'User-Agent' => 'bot299' })->visible, { b => 'allow' }, 'a robot';
    is_deeply $httpd->client(headers => { 'X-Team' => 19 })->visible, { a => 'allow' }, 'a pair';
};

subtest 'what listing cannot see is unknown, even to a probe' => sub {
    my $httpd = site(<<~"CONF", { map { $_ => "GET /$_/{id}" } qw(lua env mapped edited) },
        SezzleeGuard env caller
        SetEnvIf Request_URI /7\$ seven
        RewriteEngine On
        RewriteMap lower int:tolower
        RewriteRule ^/mapped/(.*) /mapped/\${lower:\$1} [PT]
        <Location /lua>
            <LuaHookAccessChecker check>
            function check(r) return apache2.DECLINED end
            </LuaHookAccessChecker>
        </Location>
        <Location /env>
            Require env seven
        </Location>
        <Location /mapped>
            SezzleeHandlerGuard undeclared
        </Location>
        <Directory \${ROOT}/htdocs/edited>
            $LOGIN
            Require valid-user
            RequestHeader unset Authorization
            RewriteEngine On
            RewriteRule !^index index [L]
        </Directory>
        <Location /probed>
            SetHandler sezzlee
            SezzleeVisibilityTier probe
            SezzleeTool mapped GET /mapped/{id} "A tool"
        </Location>
        CONF
        modules => [qw(lua setenvif headers)],
        files => { map { ("htdocs/$_" => 'x') } qw(edited/index mapped/probe) });
    is_deeply seen_by($httpd, 'alice'), { map { $_ => 'unknown' } qw(lua env mapped edited) }, 'listed';
    is_deeply seen_by($httpd, '', endpoint => '/probed'), { mapped => 'unknown' }, 'probed';
};

subtest "a directory's index" => sub {
    my $httpd = site(<<~'CONF', { map { $_ => "GET /$_/" } qw(full empty none loop) },
        RewriteEngine On
        RewriteRule ^/loop/. /loop/ [PT]
        <Location /loop>
            Require all granted
        </Location>
        <Directory ${ROOT}/htdocs>
            Require all granted
        </Directory>
        <Files index.html>
            Require all denied
        </Files>
        <Location /none>
            DirectoryIndex disabled
        </Location>
        CONF
        files => { map { ("htdocs/$_" => 'x') } qw(full/index.html empty/a none/index.html loop/a) },
        expect => [qr/AH01630/]);
    is_deeply seen_by($httpd, ''), { none => 'allow', loop => 'unknown' },
        'its rules count, even if it is missing, and a loop is no admission';
    is_deeply [map { $httpd->client->get("/$_/")->{status} } qw(full empty none)], [403, 403, 200],
        '... as they do for httpd';
};

subtest 'a file that listing cannot name' => sub {
    my $config = <<~"CONF";
        VirtualDocumentRoot \${ROOT}/htdocs/%1
        <Directory \${ROOT}/htdocs>
            Require all granted
        </Directory>
        <Location /closed>
            $LOGIN
            Require user alice
        </Location>
        RewriteEngine On
        RewriteRule ^/cut/([a-z]*) /to/\$1 [PT]
        <Location /to>
            Require all granted
        </Location>
        <Location /to/admin>
            Require all denied
        </Location>
        CONF
    my @rest = ({ map { $_ => "GET /$_/{id}" } qw(any closed cut) }, modules => ['vhost_alias']);
    my $httpd = site($config, @rest);
    my %unknown = (any => 'unknown', cut => 'unknown');
    is_deeply seen_by($httpd, 'alice'), { %unknown, closed => 'allow' }, 'a <Location> still admits';
    is_deeply seen_by($httpd, 'bob'), \%unknown, '... and refuses';
    $httpd = site($config =~ s/Require all granted/AllowOverride All/r, @rest);
    is seen_by($httpd, 'bob')->{closed}, 'unknown', 'unless a .htaccess file might say Satisfy Any';
};

subtest '.htaccess edits' => sub {
    my $httpd = site(<<~'CONF', { file => 'GET /d/file' }, files => { 'htdocs/d/file' => 'x' });
        <Directory ${ROOT}/htdocs>
            AllowOverride All
            Require all granted
        </Directory>
        CONF
    my $client = $httpd->client;
    my $becomes = sub ($verdict) {
        return wait_until(sub { ($client->visible->{file} // 'deny') eq $verdict }, 4);
    };
    is $client->visible->{file}, 'allow', 'without one';
    $httpd->put('htdocs/d/.htaccess', "Require ip 10.0.0.10\n");
    ok $becomes->('deny'), 'a new file is seen before the cache ends';
    $httpd->put('htdocs/d/.htaccess', "Require ip 127.0.0.1\n");
    ok $becomes->('allow'), 'so is an edit of the same size';
    $httpd->put('htdocs/d/.htaccess', "Require sezzlee-policy Missing\n");
    ok $becomes->('unknown'), 'a broken one is unknown';
    $httpd->put('htdocs/d/.htaccess', "Require all granted\n");
    ok $becomes->('allow'), 'until it is mended';
    chmod 0, $httpd->path('htdocs/d/.htaccess');
    ok $becomes->('unknown'), "it is read with the child's rights";
};

subtest 'virtual hosts and TLS' => sub {
    my $server = certificate('localhost');
    my $httpd = site(<<~"CONF", { map { $_ => "GET /$_" } qw(host tls verified named) },
        <Location />
            Require all granted
        </Location>
        <Location /tls>
            SSLRequireSSL
        </Location>
        <Location /verified>
            Require @{[ verified_client() ]}
        </Location>
        <Location /named>
            Require expr %{SSL_CLIENT_S_DN_CN} == 'alice'
        </Location>
        <VirtualHost 127.0.0.1:\${PORT_tls}>
            ServerName localhost
            SSLEngine On
            SSLCertificateFile $server->{cert}
            SSLCACertificateFile $server->{ca}
            SSLVerifyClient optional
            <Location /host>
                SSLUserName SSL_CLIENT_S_DN_CN
                Require user bob
            </Location>
        </VirtualHost>
        CONF
        modules => ['ssl'], ports => ['tls'], expect => [qr/AH0190[69]|AH01873/]);
    my $over_tls = sub ($name) {
        return seen_by($httpd, '', port => $httpd->port('tls'), tls => certificate($name));
    };
    is_deeply seen_by($httpd, ''), { host => 'allow' }, 'the main server, in the clear';
    is_deeply $over_tls->('alice'), { map { $_ => 'allow' } qw(tls verified named) }, 'one certificate';
    is_deeply $over_tls->('bob'), { map { $_ => 'allow' } qw(tls verified host) }, 'another';
};

subtest 'sezzlee-agent' => sub {
    my $httpd = site(<<~'CONF', { map { $_ => "GET /$_" } qw(only people picked_a passed_b) },
        <Location /only>
            Require sezzlee-agent
        </Location>
        <Location /people>
            <RequireAll>
                Require all granted
                Require not sezzlee-agent
            </RequireAll>
        </Location>
        <LocationMatch _[ab]$>
            Require sezzlee-agent only *_a
        </LocationMatch>
        CONF
        expect => [qr/AH01630/]);
    my $client = $httpd->client;
    is_deeply $client->visible, { only => 'allow', picked_a => 'allow' }, 'listed';
    is_deeply [map { $client->invoke($_)->{status} } qw(only people picked_a passed_b)],
        [200, 403, 200, 403], 'called';
    is_deeply [map { $client->get($_, headers => { 'Sezzlee-Hop' => 1 })->{status} } qw(/only /people)],
        [403, 200], 'requested directly';
};

done_testing;
