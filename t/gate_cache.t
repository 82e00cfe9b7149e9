# What a change to a file makes a child do again, and the bound on a build.
use v5.36;

use Sezzlee::Site qw($DEBIAN $PROXY site);
use Test::More;

my @ROUTES = map { "GET /$_" } qw(a/x b/x c/x d/x e/x new/deep/x exports/{id});
my $httpd = site("LogLevel sezzlee:debug\n$DEBIAN<Files secret.csv>\nRequire all denied\n</Files>", \@ROUTES,
    endpoint => 'SezzleeVisibilityCache 0', mpm => 'prefork',
    files => { (map { ("htdocs/$_/x" => 'x') } 'a' .. 'e'), 'htdocs/b/.htaccess' => "Require ip 127.0.0.2\n" });
my $client = $httpd->client;

# The tools that are not shown as certain, and how many were walked for that.
sub after ($change) {
    my $logged = length $httpd->error_log;
    $change->();
    my $seen = $client->visible;
    my ($walked) = substr($httpd->error_log, $logged) =~ /walked (\d+) of 7 tools/;
    return join ' ', (grep { ($seen->{"get_${_}_x"} // '') ne 'allow' } 'a' .. 'e', 'new_deep'),
        'walked', $walked // 0;
}

is after(sub { }), 'b walked 7', 'the first search walks all tools';
is after(sub { $httpd->put('htdocs/a/other', 'x') }), 'b walked 0', 'a file that no tool names: none';
is after(sub { $httpd->put('htdocs/a/.htaccess', "Require all denied\n") }), 'a b walked 1',
    'a new .htaccess: its tool';
is after(sub { $httpd->put('htdocs/new/deep/.htaccess', "Require all denied\n") }), 'a b new_deep walked 2',
    'one in new directories: with those of earlier changes';
is after(sub { unlink $httpd->path('htdocs/a/.htaccess') }), 'b new_deep walked 2', 'it goes again';
is after(sub { $httpd->put('htdocs/b/.htaccess', "Require local\n") }), 'new_deep walked 3', 'an edit';
is after(sub { $httpd->put('htdocs/.htaccess', "Require all denied\n") }), 'a c d e new_deep walked 7',
    'one that all tools meet';

subtest 'a route with too many branches' => sub {
    my $rules = join '', map { "RewriteCond %{ENV:SET$_} .\nRewriteRule ^/api/tangled - [S=0]\n" } 1 .. 30;
    my $tangled = site("RewriteEngine On\n$rules$PROXY", ['GET /api/tangled', 'GET /api/plain'],
        expect => [qr/SZ0230/]);
    is_deeply $tangled->client->visible, { get_api_tangled => 'unknown', get_api_plain => 'allow' },
        'is given up, alone';
    like $tangled->error_log, qr/SZ0230: .* routes of 1 tools/, 'and logged';
};

done_testing;
