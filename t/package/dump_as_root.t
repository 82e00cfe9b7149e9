# The dump reads .htaccess files with the children's rights. This is here because
# `make deb-test` stays root, who could read them all, and `make suite` does not.
use v5.36;

use Sezzlee::Httpd ();
use Test::More;

my $httpd = Sezzlee::Httpd->new(
    files => { map { ("htdocs/$_/.htaccess" => "Require ip 10.1.2.3\n") } qw(open closed) },
    config => <<~'CONF');
    <Directory ${ROOT}/htdocs>
        AllowOverride All
    </Directory>
    <Location /mcp>
        SetHandler sezzlee
        SezzleeTool open GET /open/a "A tool"
        SezzleeTool closed GET /closed/a "A tool"
    </Location>
    CONF
chmod 0, $httpd->path('htdocs/closed/.htaccess');

my $dump = $httpd->check('-D', 'DUMP_SEZZLEE')->{output};
like $dump, qr{GET /open/a\n\s+Require ip 10.1.2.3\n}, 'one that they can read';
like $dump, qr{GET /closed/a\n(?: .*\n)*?\s+unknown: .*a .htaccess file on the way is unreadable},
    "one that only root can, as user $>";

done_testing;
