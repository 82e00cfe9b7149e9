# A decision holds for every path value that a call lets through.
use v5.36;

use Sezzlee::Fixtures qw(test_module);
use Sezzlee::Httpd ();
use Test::More;

my ($OPEN, $SHUT) = map { "Require all $_" } qw(granted denied);
my %TEXT = (schema => { type => 'string' });
my %INTEGER = (schema => { type => 'integer', minimum => 1 });
my %NUMBER = (schema => { type => 'number' });
my %BOOLEAN = (schema => { type => 'boolean' });
my %GREEDY = (%TEXT, allowReserved => \1);

sub section ($head, @lines) { return join "\n", "<$head>", @lines, '</' . ($head =~ s/ .*//r) . ">\n" }

# The tool's decision, then the status of a call with each value.
sub answers ($config, $parameter, $values, %options) {
    my $operation = { operationId => 'tool', %{ $options{operation} // {} },
        parameters => [{ name => 'v', in => 'path', %{$parameter} }] };
    my $httpd = Sezzlee::Httpd->start(
        modules => [test_module('guards'), qw(alias rewrite)], env => { GUARDS_ANSWER => 1 },
        files => { 'htdocs/a/file' => 'x', %{ $options{files} // {} }, 'api.json' => {
            openapi => '3.0.3', info => { title => 'x', version => '1' },
            paths => { $options{path} // '/a/{v}' => { get => $operation } } } },
        expect => [qr/AH01630/],
        config => $config . section('Location /mcp', 'SetHandler sezzlee', $OPEN, 'SezzleeOpenAPI api.json',
            $options{endpoint} // ()));
    my $client = $httpd->client;
    return join ' ', $client->visible->{tool} // 'deny',
        map { $client->invoke(tool => defined $_ ? { v => $_ } : {})->{status} // 'unsent' } @{$values};
}

sub root ($rule, @lines) { return section('Directory ${ROOT}/htdocs', $rule, @lines) }

sub only ($regex) { return root($SHUT) . section("LocationMatch $regex", $OPEN) }

sub but ($regex) { return root($OPEN) . section("LocationMatch $regex", $SHUT) }

subtest 'numbers and booleans' => sub {
    is answers(but('^/a/\d+$'), \%INTEGER, [7, -1]), 'unknown 403 200', 'a minus gets past a refusal';
    is answers(only('^/a/\d+$'), \%INTEGER, [7, -1]), 'unknown 200 403', '... and is not admitted';
    is answers(only('^/a/-?[[:digit:]]+$'), \%INTEGER, [7, -1]), 'allow 200 200', 'with it, all are covered';
    is answers(but('^/a/-?[\d.]+$'), \%NUMBER, [0.5, '1e+21']), 'unknown 403 200', 'an exponent';
    is answers(but('^/a/[-+.\deE]+$'), \%NUMBER, [0.5, '1e+21']), 'deny 403 403', 'any number';
    is answers(only('^/a/(?i:TRUE|FALSE)$'), \%BOOLEAN, [\1, \0]), 'allow 200 200', 'both booleans';
    is answers(only('^/a/true$'), \%BOOLEAN, [\1, \0]), 'unknown 200 403', 'one';
    is answers(root($OPEN) . "RewriteEngine On\nRewriteCond %{THE_REQUEST} %2B\nRewriteRule ^/a - [F]\n",
        \%NUMBER, [1, '1e+21']), 'allow 200 403', 'a rule that refuses some is a filter';
    is answers(only('^/b/') . "RewriteEngine On\nRewriteRule ^/a/(-?).*\$ /b\$1/x [PT]\n", \%INTEGER, [1, -1]),
        'unknown 200 403', 'a group that catches the minus';
};

subtest 'a call checks the type and the enum' => sub {
    my %enum = (schema => { type => 'string', enum => [qw(x y)] });
    is answers(but('^/a/(x|y)$'), \%enum, [qw(x z)]), 'deny 403 unsent', 'all its values are refused';
    is answers(only('^/a/(x|y)$'), \%enum, [qw(x y)]), 'allow 200 200', '... or admitted';
    is answers(only('^/a/x$'), \%enum, [qw(x y)]), 'unknown 200 403', 'a section covers one';
    is answers(root($OPEN) . "RedirectMatch 403 ^/a/x\n", \%enum, [qw(x y)]), 'allow 403 200', 'a filter stops one';
    is answers(root($OPEN) . "RedirectMatch 403 ^/a/[xy]\n", \%enum, [qw(x y)]), 'deny 403 403', '... or both';
    is answers(but('^/a/[-0-9a-f]{36}$'), { schema => { type => 'string', format => 'uuid' } },
        ['123e4567-e89b-12d3-a456-426614174000', 'z']), 'unknown 403 200', 'but not a format';
};

subtest 'values that the server gives' => sub {
    my $constant = sub ($value) {
        return operation => { 'x-sezzlee' =>
            { arguments => [{ name => 'v', hidden => { kind => 'constant', value => $value } }] } };
    };
    is answers(only('"^/a/x y$"'), \%TEXT, [undef], $constant->('x y')), 'allow 200', 'a constant is itself';
    is answers(but('^/a/2$'), \%INTEGER, [undef], $constant->(2)), 'deny 403', '... when refused too';
};

subtest 'a leading dot never hides a tool' => sub {
    my $stock = section('FilesMatch ^\.ht', $SHUT) . <<~'CONF';
        RedirectMatch 404 /\.git
        RewriteEngine On
        RewriteRule /\.svn - [G]
        CONF
    my @values = qw(x .htaccess .git .svn);
    is answers(root($OPEN) . $stock, \%TEXT, \@values), 'allow 200 403 404 410', 'stock rules leave it allowed';
    is answers(root($SHUT) . $stock, \%TEXT, \@values), 'deny 403 403 404 410', '... or denied';
    is answers(but('^/a/[^.]'), \%TEXT, [qw(x .x)]), 'unknown 403 200', 'a pattern that lets a dot by';
    is answers(root($SHUT, 'AllowOverride All'), \%TEXT, [qw(x .known)],
        files => { 'htdocs/a/.known/.htaccess' => "$OPEN\n" }), 'unknown 403 200', 'an open directory';
    is answers(but('^/a/x[.]'), \%TEXT, [qw(y .y)], path => '/a/x{v}'), 'unknown 200 403',
        'within a segment, a dot is like any byte';
};

subtest 'slashes' => sub {
    is answers(only('^/a/[^/]+$'), \%GREEDY, [qw(x x/y)]), 'unknown 200 403', 'a value that spans segments';
    is answers(only('^/a/.+[^/]$|^/a/.$'), \%GREEDY, [qw(x x/y x/)]), 'allow 200 200 unsent', '... ends in none';
    is answers(but('^/a/'), \%GREEDY, ['x/y']), 'deny 403', 'all refused';
    is answers(only('^/a/shelves/[^/]+$'), \%TEXT, [qw(shelves/1 books/1)], path => '/a/{v=shelves/*}'),
        'allow 200 unsent', 'a gRPC template';

    my @encoded = (endpoint => 'SezzleeArgument tool v allow=encoded-slash');
    is answers("AllowEncodedSlashes On\n" . but('^/a/.*[^/]$'), \%TEXT, [qw(x/y x/)], @encoded),
        'unknown 403 200', 'one that httpd decodes may be final';
    is answers("AllowEncodedSlashes NoDecode\n" . only('^/a/[^/]+$'), \%TEXT, ['x/y'], @encoded),
        'allow 200', 'one that stays encoded';
    is answers(but('^/a/.'), \%TEXT, ['x', ''], endpoint => 'SezzleeArgument tool v allow=empty'),
        'unknown 403 200', 'an empty value';
};

subtest 'a group that catches a part of some values' => sub {
    my $rewritten = sub ($regex) { return but('^/b/') . "RewriteEngine On\nRewriteRule $regex /b\$1/x [PT]\n" };
    is answers($rewritten->('^/a/(old|)'), \%TEXT, [qw(x oldx)]), 'unknown 403 200', 'their start';
    is answers($rewritten->('^/a/.*?(\.json|)$'), \%TEXT, [qw(x x.json)]), 'unknown 403 200', 'their end';
};

is answers("RegexDefaultOptions +ICASE\n" . but('^/A/'), \%TEXT, ['x']), 'deny 403', 'RegexDefaultOptions';

done_testing;
