# Listing on Debian's WordPress, behind a hardened .htaccess.
use v5.36;

use Sezzlee::Daemon qw(free_port);
use Sezzlee::Fixtures qw(basic_auth endpoint htpasswd);
use Sezzlee::Httpd ();
use Sezzlee::Util qw(read_file source_dir write_file);
use Test::More;
use WordPress ();

# The kinds of line that WordPress's hardening guide and its security plugins add.
my $HARDENING = <<~'HTACCESS';
    Options -Indexes
    ServerSignature Off
    <FilesMatch "^(wp-config.*\.php|xmlrpc\.php|readme\.html|.*\.(bak|log|sql|sw[op]))$">
        Require all denied
    </FilesMatch>
    RedirectMatch 403 (?i)/(\.git|phpmyadmin|timthumb)
    Header always set X-Content-Type-Options nosniff
    RewriteEngine On
    RewriteCond %{HTTP_HOST} ^www\.(.+) [NC]
    RewriteRule ^ http://%1%{REQUEST_URI} [R=301,L]
    RewriteRule ^wp-admin/includes/ - [F,L]
    RewriteRule !^wp-includes/ - [S=2]
    RewriteRule ^wp-includes/[^/]+\.php$ - [F,L]
    RewriteRule ^wp-includes/theme-compat/ - [F,L]
    RewriteRule ^wp-content/uploads/.*\.ph(p\d?|tml)$ - [F,NC]
    RewriteRule ^(.+)\.\d+\.(css|js)$ $1.$2 [L]
    RewriteCond %{REQUEST_METHOD} ^(TRACE|TRACK|DELETE) [NC]
    RewriteRule ^ - [F]
    RewriteCond %{HTTP_USER_AGENT} (nikto|sqlmap) [NC,OR]
    RewriteCond %{HTTP_REFERER} casino [NC]
    RewriteRule ^ - [F]
    RewriteCond %{QUERY_STRING} \.\./ [OR]
    RewriteCond %{QUERY_STRING} (<|%3C).*script.*(>|%3E) [NC,OR]
    RewriteCond %{QUERY_STRING} (GLOBALS|_REQUEST)(=|\[|%[0-9A-Z]{0,2}) [OR]
    RewriteCond %{QUERY_STRING} \b(union|concat)\b.*\( [NC,OR]
    RewriteCond %{QUERY_STRING} [a-z0-9]{2000,} [NC,OR]
    RewriteCond %{THE_REQUEST} (etc/passwd|%0[ad]) [NC]
    RewriteCond %{HTTP_COOKIE} !wordpress_logged_in_
    RewriteRule ^(.*)$ index.php [F,L]
    RewriteCond %{REQUEST_URI} !^/wp-admin
    RewriteCond %{QUERY_STRING} (^|&)author=\d
    RewriteRule ^ /? [R=301,L]
    RewriteCond %{REQUEST_METHOD} POST
    RewriteCond %{REQUEST_URI} /wp-(login|comments-post)\.php
    RewriteCond %{HTTP_REFERER} !127\.0\.0\.1 [OR]
    RewriteCond %{HTTP_USER_AGENT} ^$
    RewriteRule ^ - [F]
    RewriteRule .* - [E=HTTP_AUTHORIZATION:%{HTTP:Authorization}]
    RewriteBase /
    RewriteRule ^index\.php$ - [L]
    RewriteCond %{REQUEST_FILENAME} !-f
    RewriteCond %{REQUEST_FILENAME} !-d
    RewriteRule . /index.php [L]
    HTACCESS

my $port = free_port();
my $site = WordPress->install("http://127.0.0.1:$port");
my $root = $site->root;
write_file("$root/.htaccess", $HARDENING);
my $httpd = Sezzlee::Httpd->start(port => $port, mpm => 'prefork', expect => [qr/AH016(?:30|31)/],
    modules => [qw(php alias auth_basic authn_file dir headers mime rewrite)],
    files => { users => htpasswd(map { "$_:" . $site->password($_) } qw(admin reader)),
        'wordpress.yaml' => read_file(source_dir() . '/conf/recipes/wordpress.yaml') },
    config => <<~"CONF" . endpoint('/mcp', 'SezzleeOpenAPI wordpress.yaml /wp-json/wp/v2'));
    DocumentRoot $root
    <Directory $root>
        AllowOverride All
        AuthType Basic
        AuthName blog
        AuthUserFile users
        Require valid-user
        <FilesMatch "\\.php\$">
            SetHandler application/x-httpd-php
        </FilesMatch>
    </Directory>
    <Location /wp-json/wp/v2/media>
        Require user admin
    </Location>
    CONF
my ($admin, $reader) = map { $httpd->client(headers => { basic_auth($_, $site->password($_)) }) } qw(admin reader);

my %posts = map { $_ => 'allow' } qw(list_posts create_post get_post update_post);
is_deeply $admin->visible, { %posts, list_media => 'allow', upload_media => 'allow' },
    'every tool is decided, and the one that deletes is hidden';
is_deeply $reader->visible, \%posts, "a route's own rule hides it from another user";
is_deeply $admin->with(headers => { %{ $admin->{headers} }, 'User-Agent' => 'sqlmap' })->visible, {},
    'a scanner sees nothing';

is $admin->invoke(@{$_})->{status}, 200, "$_->[0] gets through"
    for ['list_posts'], [get_post => { id => 1 }], [update_post => { id => 1, title => 'Hi' }], ['list_media'];
is $admin->invoke(trash_post => { id => 1 })->{status}, 403, 'the hidden tool is refused';
is $reader->invoke('list_media')->{status}, 401, '... as is the other user';
is $admin->invoke(list_posts => { search => '<script>' })->{status}, 403, 'a filter still stops a value';

done_testing;
