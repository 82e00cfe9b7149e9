# Listing reads .htaccess files that strangers write. None may crash a child, or
# keep it from answering.
#   SEZZLEE_CASES  how many files (1500)
#   SEZZLEE_SEED   (1)
use v5.36;

use Sezzlee::Fixtures qw(endpoint);
use Sezzlee::Httpd ();
use Sezzlee::Util qw(pick);
use Test::More;

my $DIRECTORIES = 25;
my @OVERRIDES = ('All', 'All Nonfatal=All', 'All Nonfatal=Override', 'AuthConfig Nonfatal=All',
    'FileInfo Limit Nonfatal=Override');
my @ATOMS = ('a', 'x', '/', '.', '.*', '[^/]+', '\d', '\b', '\1', '^', '$', '[a-', '[]x]', '[[:alpha:]]', '\\',
    '\.', '\x41', '(', ')', '|', '(?i)', '\Q', '9071538641001', '907153864', '%', "\xff", '(?R)', '\K', '[\b]');
my @GROUPS = ('', '?:', '?!', '?=', '?<=', '?<!', '?i:', '?<n>', '?>', '?#');
my @REPEATS = ('', '', '', '*', '+', '?', '*?', '++', '{2}', '{,3}', '{60,}', '{9,999}', '{');
my @TEXTS = ('-', '""', '/', '//', '..', '../../../..', 'index.php', '$1', '/$1/$2', '%1', '$9', '?', '?a=$0',
    '${map:$1}', '%{', '%{}', '%{ENV:}', '%{REQUEST_URI}', '%{REQUEST_FILENAME}', '%{QUERY_STRING}',
    '%{THE_REQUEST}', '%{HTTP:}', '%{HTTP_USER_AGENT}', '%{REQUEST_URI}::$1', 'expr', 'http://', 'proxy:',
    '9071538649999', '9071538643999', '9071538644001', 'disabled', 'none', 'type-map', '.', 'x' x 300, '\\', '"');
my @FLAGS = qw(L END C PT P F G N R R=404 R=x S=2 S=-1 S=99999999999 QSA QSD QSL DPI NS NC B B=/ E= E=a:%1 H=x);

sub regex ($depth = 2) {
    return join '', map {
        ($depth && rand() < 0.3 ? '(' . pick(@GROUPS) . regex($depth - 1) . ')' : pick(@ATOMS)) . pick(@REPEATS);
    } 0 .. rand 3;
}

# Most must compile, or httpd would refuse the file before listing read it.
sub pattern () {
    no warnings;    ## no critic (ProhibitNoWarnings)
    my $regex = regex();
    $regex = regex() while rand() < 0.97 && !eval { qr/$regex/ };
    return rand() < 0.3 ? pick('.*', '^(.*)$', '(.)(.*)') : $regex;
}

sub text () { return pick(@TEXTS) }

sub expression () {
    return pick('true', '%{REQUEST_URI} =~ m#' . pattern() . '#', '%{THE_REQUEST} !~ m#' . pattern() . '#i',
        "%{REQUEST_URI} == ''", "%{REQUEST_URI} -strmatch '[*'", '-n %{REQUEST_URI}', "-R '127.0.0.1'");
}

my @LINES = (
    (sub { join ' ', 'RewriteRule', pick('', '!') . pattern(), text(),
        '[' . join(',', map { pick(@FLAGS) } 0 .. rand 2) . ']' }) x 6,
    (sub { join ' ', 'RewriteCond', text(), pick(pattern(), qw(-f !-d -s -l -x -U =a !="" <b -gt1)),
        pick('', '[OR]', '[NC,OR]') }) x 4,
    sub { 'RewriteCond expr "' . expression() . '"' },
    sub { pick('RewriteBase /', 'RewriteOptions Inherit', 'RewriteOptions MergeBase', 'RewriteEngine Off') },
    sub { pick('RedirectMatch 403', 'RedirectMatch gone', 'Redirect 410') . ' ' . pick(pattern(), '') },
    sub { pick(qw(DirectoryIndex FallbackResource SetHandler ForceType AuthType AuthGroupFile)) . ' ' . text() },
    sub { pick(qw(AddHandler AddType Alias ProxyPass SetEnvIfExpr RequestHeader)) . ' ' . text() . ' ' . text() },
    sub { 'SetEnvIf ' . pick(qw(Request_URI open REDIRECT_open)) . ' ' . pattern() . ' ' . pick(qw(open ! =)) },
    sub { 'Require ' . pick('all granted', 'not all denied', 'env open REDIRECT_', 'sezzlee-policy P',
        'sezzlee-agent *', 'valid-user', 'expr ' . expression()) },
    sub { pick('Options +MultiViews', 'Allow from env=', 'Deny from localhost', 'Satisfy any', 'Nonsense', 'AllowOverride All',
        'SezzleeHandlerGuard policies=P', 'SezzleeHandlerGuard undeclared', 'OAuth2TokenVerify plain k') },
);
my @HEADS = (
    sub { 'FilesMatch "' . pattern() . '"' }, sub { 'Files ' . pick('*', '[', '""', 'x', '~ x') },
    (sub { 'If "' . expression() . '"' }) x 2,
    sub { pick('Limit GET', 'LimitExcept GET', 'RequireAll', 'RequireAny', 'IfModule dir_module') },
    sub { pick('VirtualHost *:80', 'Location /', 'Directory /', 'Proxy *', 'Else', 'ElseIf true', 'RequireNone',
        'SezzleePolicy Q', 'AuthzProviderAlias ip a 127.0.0.1', 'Nonsense') },
);

sub lines ($depth) {
    return map { $depth && rand() < 0.25 ? section($depth - 1) : pick(@LINES)->() } 0 .. rand 4;
}

sub section ($depth) {
    my $head = pick(@HEADS)->();
    return "<$head>", rand() < 0.1 ? () : lines($depth), '</' . ($head =~ s/ .*//sr) . '>';
}

my $httpd = Sezzlee::Httpd->start(mpm => 'prefork', access_log => 0,
    modules => [qw(access_compat alias dir headers mime negotiation oauth2 proxy rewrite setenvif)],
    files => { map { ("htdocs/$_/index.php" => 'x', "htdocs/$_/a/x" => 'x') } 1 .. $DIRECTORIES },
    expect => [qr/:(?:warn|error|alert)\]/],
    config => join '', "LogLevel emerg sezzlee:crit core:notice\nSezzleeGuard env caller\n",
        "<SezzleePolicy P>\nRequire local\n</SezzleePolicy>\n",
        (map { "<Directory \${ROOT}/htdocs/$_>\nRequire all granted\nAllowOverride $OVERRIDES[$_ % @OVERRIDES]\n"
            . "</Directory>\n" } 1 .. $DIRECTORIES),
        endpoint('/mcp', 'SezzleeVisibilityCache 0',
            map { (qq{SezzleeTool a$_ GET /$_/{id} "A"\nSezzleeTool b$_ POST /$_/a/?q={q} "B"}) } 1 .. $DIRECTORIES));
my $client = $httpd->client;

$httpd->put('htdocs/2/.htaccess', "<VirtualHost *:80>\n</VirtualHost>\n");
is $client->visible->{a2}, 'allow', 'a <VirtualHost> that httpd skips';

$httpd->put('htdocs/5/.htaccess', "Deny from localhost\n");
is $client->visible->{a5}, undef, 'a host name, and no line of the core';

my $seed = $ENV{SEZZLEE_SEED} // 1;
my %count;
srand $seed;
for (1 .. ($ENV{SEZZLEE_CASES} // 1500) / $DIRECTORIES) {
    my @files = map { join "\n", 'RewriteEngine On', lines(2), '' } 1 .. $DIRECTORIES;
    $httpd->put("htdocs/$_/.htaccess", $files[$_ - 1]) for 1 .. $DIRECTORIES;
    my $seen = eval { $client->visible };
    $count{ $seen ? $seen->{"a$_"} // 'deny' : 'unanswered' }++ for 1 .. $DIRECTORIES;
    next if $seen;
    diag "seed $seed, one of these:\n", join "-----\n", @files;
    last;
}
note explain \%count;
ok !$count{unanswered}, 'every search is answered';
cmp_ok $count{allow} + $count{deny}, '>', $count{unknown} / 4, 'many of the files are read to the end';

done_testing;
