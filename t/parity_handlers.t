# A call reaches each kind of handler as a direct request does.
use v5.36;

use Sezzlee::Daemon qw(free_port);
use Sezzlee::Parity qw(compare_site each_mpm mirror);
use Sezzlee::Services qw(php_fpm);
use Test::More;

my $backend = mirror('/reset' => sub (@) { return });
my $fpm = php_fpm();

my $php = <<'PHP';
<?php
$body = file_get_contents('php://input');
http_response_code((int) ($_GET['status'] ?? 200));
header('Content-Type: application/json');
$seen = array_intersect_key($_SERVER, array_flip(['REQUEST_METHOD', 'REQUEST_URI',
    'SCRIPT_NAME', 'REMOTE_ADDR', 'SERVER_PORT', 'CONTENT_TYPE', 'HTTP_HOST']));
echo json_encode(['message' => 'from PHP', 'body' => $body] + $seen, JSON_UNESCAPED_SLASHES);
PHP

my $cgi = <<'SH';
#!/bin/sh
printf 'Status: %s\nContent-Type: text/plain\n\n' "${QUERY_STRING#status=}"
echo "from CGI: $REQUEST_METHOD $REQUEST_URI $REMOTE_ADDR $(cat)"
SH

my %site = (
    define => { BACKEND => $backend->url, FPM => $fpm->port, NOBODY => free_port() },
    files => {
        (map { ("htdocs/$_/index.php" => $php) } qw(fpm mod_php front fallback small/mod_php)),
        (map { ("htdocs/$_.cgi" => $cgi) } qw(run small/run)),
        'htdocs/front/.htaccess' => <<~'HTACCESS',
            RewriteEngine On
            RewriteCond %{REQUEST_FILENAME} !-f
            RewriteRule ^ index.php [L]
            HTACCESS
        'htdocs/closed/.htaccess' => "Require all denied\n",
        (map { ("htdocs/$_.txt" => 'twelve bytes') } qw(a small/a closed/a)),
        'htdocs/large.txt' => join('', map { sprintf "%09d\n", $_ } 1 .. 300_000),
        'htdocs/deflate.txt' => 'again ' x 500,
        'htdocs/missing.txt' => 'We have no such page.',
    },
    expect => [qr/AH01630|AH00957|AH0111[04]|AH01102|AH00898|AH01270|AH01225/],
    config => <<~'CONF');
    <Location /mcp>
        SetHandler sezzlee
        SezzleeOpenAPI parity.json
        SezzleeMaxResponseBytes 8000000
        RequestHeader set X-Only-For-MCP 1
    </Location>

    EnableSendfile On
    ProxyPass /proxy/ ${BACKEND}/
    ProxyPass /small/proxy ${BACKEND}/
    ProxyPass /down http://127.0.0.1:${NOBODY}/ retry=0

    RewriteEngine On
    RewriteRule ^/forbidden$ - [F]
    RewriteRule ^/no-subrequest$ - [F,NS]
    RewriteCond %{THE_REQUEST} "^GET /the-request "
    RewriteRule ^ - [F]
    RewriteRule ^/rewritten$ ${BACKEND}/by-rewrite [P]
    RewriteRule ^/moved$ /a.txt [R=302]

    <Directory ${ROOT}/htdocs>
        AllowOverride All
        Options +ExecCGI
        AddHandler cgi-script .cgi
        AddHandler proxy:fcgi://127.0.0.1:${FPM} .php
    </Directory>
    <Directory ~ /mod_php>
        SetHandler application/x-httpd-php
    </Directory>
    <Directory ${ROOT}/htdocs/fallback>
        FallbackResource /fallback/index.php
    </Directory>
    <Location /small>
        LimitRequestBody 16
    </Location>
    <Location /proxy/headers>
        RequestHeader set X-Only-For-Target 1
        Header set Location /set-by-mod-headers
    </Location>
    <Location /deflate.txt>
        SetOutputFilter DEFLATE
    </Location>
    <Location /documented>
        ErrorDocument 404 /missing.txt
    </Location>
    CONF

my @body = (body => { product => 'ink', quantity => 2 });

sub script_cases ($name, $path) {
    return (
        { name => "$name: GET", request => "GET $path", query => { status => 200 },
            status => 200, like => qr/\Q$path?status=200/ },
        { name => "$name: POST", request => "POST $path", query => { status => 201 },
            @body, status => 201, like => qr/quantity/ },
        { name => "$name: a refusal", request => "PUT $path", query => { status => 422 },
            @body, status => 422, like => qr/from (?:PHP|CGI)/ },
    );
}

my @cases = (
    { name => 'rewrite [F]', request => 'GET /forbidden', status => 403 },
    { name => 'rewrite [F,NS]', request => 'GET /no-subrequest', status => 403 },
    { name => 'rewrite [F] on THE_REQUEST', request => 'GET /the-request', status => 403 },
    { name => 'rewrite [P]', request => 'POST /rewritten', @body, status => 201,
        like => qr/by-rewrite/ },
    { name => 'rewrite [R]', request => 'GET /moved', status => 302 },
    { name => '.htaccess refuses', request => 'GET /closed/a.txt', status => 403 },

    script_cases('.htaccess front controller', '/front/orders'),
    script_cases(FallbackResource => '/fallback/orders'),
    script_cases('PHP-FPM', '/fpm/index.php'),
    script_cases(CGI => '/run.cgi'),

    (map { { name => "ProxyPass: $_", request => "$_ /proxy/orders", @body,
        status => $_ eq 'POST' ? 201 : 200, like => qr/quantity/,
        unlike => qr/only-for-mcp/ } } qw(POST PUT PATCH DELETE)),
    { name => 'the backend is down', request => 'GET /down', status => 503 },
    { name => 'the backend hangs up', request => 'GET /proxy/reset', status => 502,
        http2_status => 500 },

    { name => 'a small file', request => 'GET /a.txt', status => 200, like => qr/twelve/ },
    { name => 'a 3 MB file', request => 'GET /large.txt', status => 200 },
    { name => 'HEAD', request => 'HEAD /a.txt', status => 200 },
    { name => 'OPTIONS', request => 'OPTIONS /a.txt', status => 200 },
    { name => 'Range', request => 'GET /a.txt', header => { Range => 'bytes=7-' },
        status => 206, like => qr/\Abytes\z/ },
    { name => 'If-None-Match', request => 'GET /a.txt', header => { 'If-None-Match' => '*' },
        status => 304 },

    { name => 'LimitRequestBody on CGI', request => 'POST /small/run.cgi', @body, status => 413,
        refused_early => 1 },
    { name => 'LimitRequestBody on a file', request => 'POST /small/a.txt', @body, status => 413,
        refused_early => 1 },
    { name => 'LimitRequestBody on ProxyPass', request => 'POST /small/proxy', @body, status => 201 },

    { name => 'mod_headers', request => 'GET /proxy/headers', status => 200,
        like => qr/only-for-target/ },
    { name => 'mod_deflate', request => 'GET /deflate.txt', status => 200, like => qr/again/ },
    { name => 'ErrorDocument', request => 'GET /documented', status => 404,
        like => qr/no such page/ },
);

my @mod_php_cases = (
    script_cases(mod_php => '/mod_php/index.php'),
    { name => 'LimitRequestBody on mod_php', request => 'POST /small/mod_php/index.php',
        @body, status => 413, refused_early => 1 },
);

each_mpm sub ($mpm) {
    my $forks = $mpm eq 'prefork';
    my @modules = (qw(deflate dir headers mime proxy proxy_fcgi proxy_http rewrite),
        $forks ? qw(cgi php) : 'cgid');
    compare_site($mpm, { %site, modules => \@modules }, @cases, $forks ? @mod_php_cases : ());
};

done_testing;
