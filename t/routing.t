# How listing follows a route: filters on values, the routing modules' options,
# and what it does not understand.
use v5.36;

use Sezzlee::Fixtures qw(basic_auth endpoint test_module);
use Sezzlee::Httpd ();
use Sezzlee::Site qw($DEBIAN $FRONT_CONTROLLER $LOGIN $PROXY answers_are site site_answers);
use Test::More;

my $ON = "RewriteEngine On\n";
my $SHUT = "Require all denied\n";
my $ALICE = "<Location /api/mine>\n${LOGIN}Require user alice\n</Location>\n";
my @AS_BOB = (headers => { basic_auth('bob') });

sub files (@names) { return files => { map { ("htdocs/$_" => 'x') } @names } }

sub directory ($name, @lines) {
    return join "\n", "<Directory \${ROOT}/htdocs/$name>", @lines, "</Directory>\n";
}

subtest 'a line that stops only some values is a filter' => sub {
    my %lines = (
        'a file name' => 'RewriteRule \.(bak|conf\b|sql)$ - [F,NC]',
        'a redirect' => "RewriteCond %{REQUEST_URI} ^(.*)/(setup\\.php)\nRewriteRule ^ %1/core/%2 [R=301,L]",
        'the query' => "RewriteCond %{QUERY_STRING} (etc/passwd|[a-z]{2000,}) [OR]\n"
            . "RewriteCond %{QUERY_STRING} (.)\\1{9}\nRewriteRule .* - [F]",
        'the request line' => "RewriteCond %{THE_REQUEST} \\?\\ HTTP/\nRewriteRule .* - [G]",
        'a list of what may pass' => 'RewriteRule !^/(mcp|api/\w+/[0-8]$) - [F]',
        'RedirectMatch' => 'RedirectMatch 403 (?i)/phpinfo',
        'a rewrite into a closed route' => "RewriteRule /old\\.html\$ /api/mine/1 [PT]",
    );
    for my $name (sort keys %lines) {
        site_answers($name, "$ON$lines{$name}\n$PROXY$ALICE",
            { 'GET /api/posts/{id}?page={page}' => 'allow 200', 'GET /api/mine/{id}' => 'deny 401' }, @AS_BOB);
    }
};

site_answers('it counts when no value passes', $ON . $PROXY . <<~'CONF', {
    RewriteRule ^/api/all/. - [F]
    RewriteCond %{QUERY_STRING} (^|&)mode=raw
    RewriteRule ^/api/fixed - [F]
    RewriteRule ^/api/moved/ /elsewhere [R]
    RewriteCond %{ENV:BLOCKED} .
    RewriteRule ^/api/unseen/ - [F]
    RewriteRule ^/api/joint/(\d|\b\D) - [F]
    CONF
    'GET /api/all/{id}' => 'deny 403', 'GET /api/fixed?mode=raw' => 'deny 403',
    'GET /api/moved/{id}' => 'unknown 302', 'GET /api/unseen/{id}' => 'unknown 200',
    'GET /api/joint/{id}' => 'unknown 403' });

site_answers('a line that is skipped may still reset its module',
    directory('a', $LOGIN . 'Require valid-user', 'AllowOverride FileInfo Nonfatal=Override'),
    { 'GET /a/kept/x' => 'allow 200', 'GET /a/reset/x' => 'unknown 500' }, @AS_BOB, expect => [qr/AH02295|AH01619/],
    files => { 'htdocs/a/kept/.htaccess' => "AuthName other\n", 'htdocs/a/reset/.htaccess' => "AuthUserFile other\n",
        map { ("htdocs/a/$_/x" => 'x') } qw(kept reset) });

site_answers('a forced handler replaces the internal redirect',
    directory('a', $ON . 'RewriteRule ^forced$ /shut/x [H=server-status]', 'RewriteRule ^plain$ /shut/x')
        . directory('shut', $SHUT) . directory('', 'Require all granted'),
    { 'GET /a/forced' => 'allow 200', 'GET /a/plain' => 'deny 403' },
    modules => ['status'], files(qw(a/forced a/plain shut/x)));

subtest 'a filter that also tests the caller' => sub {
    my $httpd = site_answers('another client', $ON . $PROXY . <<~'CONF',
        RewriteCond %{QUERY_STRING} union.*select [OR]
        RewriteCond %{HTTP_USER_AGENT} ^Bot
        RewriteRule ^/api/either - [F]
        RewriteCond %{QUERY_STRING} author=
        RewriteCond %{HTTP_USER_AGENT} ^Bot
        RewriteRule ^/api/both - [F]
        CONF
        { 'GET /api/either?q={q}' => 'allow 200', 'GET /api/both?q={q}' => 'allow 200' });
    answers_are($httpd, { 'User-Agent' => 'Bot' },
        { 'GET /api/either?q={q}' => 'deny 403', 'GET /api/both?q={q}' => 'allow 200' }, 'the robot');
};

site_answers('a way past a refusal that only other callers have', $ON . $PROXY . <<~'CONF',
    RewriteCond %{HTTP_USER_AGENT} ^Friend
    RewriteRule ^/api/\d+$ - [L]
    RewriteRule ^/api/ - [F]
    CONF
    { 'GET /api/{id}' => 'deny 403' });

site_answers('a rewrite of some values', $ON . $PROXY . $ALICE . <<~'CONF', {
    RewriteRule ^/api/numbers/\d+$ /api/mine/1 [PT]
    RewriteRule ^/api/codes/(\d|[A-Z]{3})$ /api/mine/$1 [PT]
    RewriteRule ^/api/named/other$ /api/mine/1 [PT]
    RewriteRule ^/api/mine/free$ /api/open [PT]
    CONF
    # The first two take usual values away; the last may let an odd one through.
    'GET /api/numbers/{id}' => 'unknown 401', 'GET /api/codes/{id}' => 'unknown 401',
    'GET /api/named/{id}' => 'allow 200', 'GET /api/mine/{id}' => 'unknown 401' }, @AS_BOB);

subtest 'common sites' => sub {
    my $mine = "<Location /mine>\n${LOGIN}Require user alice\n</Location>\n";
    my %decided = ('GET /posts/{id}' => 'allow 200', 'GET /mine/{id}' => 'deny 401');
    my %php = ('htdocs/.htaccess' => $ON . $FRONT_CONTROLLER, 'htdocs/index.php' => 'x');
    site_answers('mod_wsgi', "$DEBIAN${mine}WSGIScriptAlias / \${ROOT}/htdocs/app.py\n", \%decided, @AS_BOB,
        modules => ['wsgi'], mpm => 'prefork', files => { 'htdocs/app.py' =>
            "def application(environ, start):\n    start('200 OK', [])\n    return [b'{}']\n" });
    site_answers('a constant VirtualDocumentRoot',
        "$DEBIAN${mine}DocumentRoot /\nVirtualDocumentRoot \${ROOT}/htdocs\n", \%decided, @AS_BOB,
        modules => ['vhost_alias'], files => \%php);
    site_answers('<If> on the request line',
        qq{$DEBIAN<If "%{THE_REQUEST} =~ m#^\\S+ /mine/#">\n${LOGIN}Require user alice\n</If>\n},
        \%decided, @AS_BOB, files => \%php);
    site_answers('a password with an exception', "SezzleeGuard env caller\n$DEBIAN", {
            'GET /cron.php' => 'allow 200', 'GET /posts/{id}' => 'deny 401', 'GET /{id}' => 'unknown 401' },
        @AS_BOB, files => { %php, 'htdocs/cron.php' => 'x', 'htdocs/.htaccess' => <<~"HTACCESS" });
        SetEnvIf Request_URI ^/cron\\.php\$ open
        ${LOGIN}Require env open
        Require env REDIRECT_open
        Require user alice
        $ON$FRONT_CONTROLLER
        HTACCESS
};

site_answers('mod_dir', $DEBIAN . "<Files a.txt>\n$SHUT</Files>\n<Location /closed>\n$SHUT</Location>\n"
        . directory('next', 'DirectoryIndex a.txt b.txt')
        . directory('off', 'DirectoryIndex a.txt', 'DirectoryIndex disabled')
        . directory('checked', 'DirectoryIndex a.txt', 'DirectoryCheckHandler On', 'SetHandler server-status')
        . directory('fallback', 'AddHandler server-status .do', 'FallbackResource /closed/b.txt'),
    { 'GET /next/' => 'unknown 200', 'GET /off/' => 'allow 200', 'GET /checked/' => 'unknown 200',
        'GET /fallback/a.do' => 'unknown 200', 'GET /fallback/a' => 'deny 403' },
    modules => [qw(autoindex status)], files(qw(next/a.txt next/b.txt off/a.txt checked/a.txt fallback/x)));

site_answers('mod_negotiation', $DEBIAN . directory('', 'Options +MultiViews', 'AddHandler type-map var')
        . "<Location /closed.txt>\n$SHUT</Location>\n",
    { 'GET /open' => 'allow 200', 'GET /closed' => 'unknown 404', 'GET /map.var' => 'unknown 403' },
    modules => ['negotiation'], expect => [qr/AH00687/], files => { 'htdocs/open.txt' => 'x',
        'htdocs/closed.txt' => 'x', 'htdocs/map.var' => "URI: closed.txt\nContent-Type: text/plain\n" });

site_answers('the options of ProxyPass', <<~'CONF', {
    RewriteEngine On
    RewriteRule ^/(servlet|encoded|plain)/old - [F]
    ProxyPassInterpolateEnv On
    SetEnvIf Host . NAME=named
    ProxyPass /servlet/ ${BACKEND}/s/ mapping=servlet
    ProxyPass /encoded/ ${BACKEND}/e/ mapping=encoded
    ProxyPass /plain/ ${BACKEND}/p/ timeout=5 nocanon
    ProxyPass /two//slashes ${BACKEND}/t
    ProxyPass /by/${NAME}/ ${BACKEND}/n/ interpolate
    <Directory />
        Require all denied
    </Directory>
    <Proxy *>
        Require all granted
    </Proxy>
    <ProxyMatch raw=1$>
        Require all denied
    </ProxyMatch>
    <Location /servlet/cars>
        Require all denied
    </Location>
    CONF
    'GET /servlet/old' => 'allow 200', 'GET /encoded/old' => 'allow 200', 'GET /plain/old' => 'deny 403',
    'GET /servlet/cars;red' => 'unknown 403', 'GET /plain/a?raw=1' => 'deny 403',
    'GET /two/slashes/a' => 'allow 200', 'GET /by/named/a' => 'unknown 200' }, expect => [qr/AH00111/]);

site_answers('a host name in a <Proxy>', "$PROXY<Proxy *>\nDeny from localhost\n</Proxy>", { 'GET /api/a' => 'deny 403' },
    modules => ['access_compat'], expect => [qr/AH01797/]);

site_answers('RewriteOptions UnsafePrefixStat', $DEBIAN . $ON . <<~'CONF',
    RewriteOptions UnsafePrefixStat
    RewriteRule ^/file(/.*) $1 [L]
    CONF
    { 'GET /file/etc/hostname' => 'deny 403' });

subtest 'what is not understood is unknown, with its line' => sub {
    my %lines = (
        'RewriteRule ^/api/a /api/b [QSL,PT]' => 'RewriteRule',
        "RewriteOptions LegacyPrefixDocRoot\nRewriteRule ^/x /y" => 'RewriteOptions LegacyPrefixDocRoot',
        'ProxyBlock blocked.test' => 'ProxyBlock',
    );
    for my $text (sort keys %lines) {
        my $httpd = site_answers($lines{$text}, "$ON$text\n${PROXY}LogLevel sezzlee:debug\n",
            { 'GET /api/a' => 'unknown 200' });
        like $httpd->error_log, qr/get_api_a: unknown: \S+test.conf:2: \Q$lines{$text}/, '... in the log';
    }
    site_answers('MergeSlashes Off', "MergeSlashes Off\n$PROXY<LocationMatch ^/api/a/b>\n$SHUT</LocationMatch>",
        { 'GET /api/a//b' => 'unknown 200', 'GET /api/a/b/c' => 'deny 403' });
    site_answers('a name that a section changes', $PROXY . <<~'CONF', { 'GET /api/a' => 'unknown 200' });
        <Location /api>
            UseCanonicalName On
            Require expr "%{SERVER_NAME} == 'site.test'"
        </Location>
        ServerName site.test
        CONF
    site_answers('text that looks like a parameter', $PROXY,
        { 'GET /api/9071538641000' => 'unknown 200', 'GET /api/9071538649000' => 'allow 200' });
};

site_answers('LimitInternalRecursion', $DEBIAN . "LimitInternalRecursion 14\n" . directory('', $ON,
        map { "RewriteRule ^a$_\$ /a@{[$_ + 1]} [L]" } 1 .. 12),
    { 'GET /a1' => 'allow 200' }, files('a13'));

subtest "every directive of httpd's routing modules is classified" => sub {
    my $httpd = site("LogLevel sezzlee:trace2\n", ['GET /a'], modules => ['negotiation']);
    my $log = $httpd->error_log;
    my @directives = $httpd->check('-L')->{output}
        =~ /^(\S+) \((?:core|mod_(?:alias|dir|mime|negotiation|rewrite|proxy))\.c\)$/mg;
    cmp_ok 0 + @directives, '>', 150, 'httpd lists them';
    is_deeply [grep { $log !~ /SZ0231: \Q$_\E of \S+ is classified/ } @directives], [], 'none is left';
};

subtest 'LogLevel sezzlee:trace1' => sub {
    my $httpd = site("LogLevel sezzlee:trace1\n${ON}RewriteRule \\.bak\$ - [F]\n"
        . "RewriteRule ^/v1/(.*) /api/\$1 [PT]\n$PROXY", ['GET /v1/a']);
    my $at_start = length $httpd->error_log;
    $httpd->client->visible;
    my @lines = substr($httpd->error_log, $at_start) =~ /:trace1\].* get_v1_a: (.*)/g;
    is_deeply [map { s{\S*/test.conf:}{}r } @lines], ['asks for /v1/a', 'gets past 3: RewriteRule',
        'follows 4: RewriteRule', 'follows 5: ProxyPass', 'enters 6: <Location /api>', 'ends at its handler'],
        'shows each rule and section';
};

subtest 'with no endpoint' => sub {
    my $config = "<Location /a>\n$SHUT</Location>\n";
    my $lines = sub ($more) {
        return Sezzlee::Httpd->new(modules => [test_module('tree')], config => $config . $more)->check->{output};
    };
    like $lines->(endpoint('/mcp', 'SezzleeTool a GET /a "A"')), qr/sezzlee section mark/, 'an endpoint marks sections';
    unlike $lines->(''), qr/sezzlee/i, 'without one, the tree is left alone';
};

done_testing;
