# A wrong configuration stops httpd -t with its file, line and cause.
use v5.36;

use Sezzlee::Fixtures qw(endpoint);
use Sezzlee::Httpd ();
use Test::More;

my $TOOL = 'SezzleeTool get_a GET /a "Fetch a"';
my $httpd = Sezzlee::Httpd->new;

sub refused ($config, $line, $cause) {
    my $check = $httpd->configure($config)->check;
    return ok(!$check->{ok} && $check->{output} =~ /line $line of \S+test[.]conf|test[.]conf:$line\b/
            && index($check->{output}, $cause) >= 0, $cause) || diag $check->{output};
}

sub mcp_with (@lines) { return endpoint('/mcp', $TOOL, @lines) }

my @wrong = (
    'SezzleeOpenAPI missing.json'               => 'missing.json',
    'SezzleeOpenAPI https://example.com/a.json' => 'no URL is fetched',
    'SezzleeOpenAPI'                            => 'SezzleeOpenAPI takes an OpenAPI file',
    'SezzleeTool get_b GET /b Fetch b'          => 'a description in quotes',
    'SezzleeTool get_b GET http://b.test/b "B"' => 'does not start with a slash',
    'SezzleeTool get_b GET b "B"'               => 'does not start with a slash',
    $TOOL                                       => 'get_a',
    'SezzleeExclude name=nothing'               => 'name=nothing',
    'SezzleeArgument get_a id hide'             => q('hide' is not as=NEW, fill=EXPR, allow=WHAT or omit),
    'SezzleeArgument get_a id fill=%{NO_SUCH}'  => 'NO_SUCH',
    'SezzleeListMode all'                       => q('all' is neither search nor direct),
    'SezzleeOnUnknown deny'                     => 'neither show nor hide',
    'SezzleeVisibilityTier x'                   => 'neither declared nor probe',
    'SezzleeVisibilityCache -1'                 => q('-1' is not a time),
    'SezzleeProbeTopK many'                     => q('many' is not a whole number),
    'SezzleeProbeConcurrency 0'                 => 'from 1 to 1000',
    'SezzleeProbeValue id ""'                   => 'SezzleeProbeValue',
    'SezzleeTimeout 0'                          => q('0' is not a time),
    'SezzleeTimeout 1.5'                        => q('1.5' is not a time),
    'SezzleeMaxResponseBytes 256k'              => q('256k' is not a whole number),
    'SezzleeMaxRequestBytes 10'                 => 'from 4096',
    'SezzleeRateLimit 10'                       => 'a number of calls and a number of seconds',
    'SezzleeRateLimit 10 0'                     => 'from 1 to 86400',
    'SezzleeAllowOrigin *'                      => q('*' is not an origin),
    'SezzleeAllowOrigin https://a.example/app'  => 'is not an origin',
    'SezzleeResource https://a.example/mcp'     => 'its token issuers',
    'SetHandler sezzlee-status'                 => 'both an MCP endpoint and a status page',
    'Require sezzlee-policy Missing'            => 'Missing',
);
while (my ($line, $cause) = splice @wrong, 0, 2) {
    refused mcp_with($line), 4, $cause;
}

refused "$TOOL\n", 1, 'not allowed here';
refused "<$_->[0] $_->[1]>\nSetHandler sezzlee\n</$_->[0]>\n", 2, 'directly in a <Location> with a plain path'
    for [LocationMatch => '/mcp'], [Location => '~ /mcp'], [Location => '/*/mcp'], [Directory => '/srv'];
refused mcp_with('<If "true">', 'SezzleeTimeout 5', '</If>'), 5, 'directly in a <Location>';
refused "\n<Location /mcp>\n$TOOL\n</Location>\n", 2, 'no SetHandler sezzlee';
refused endpoint('/mcp'), 1, 'has no tools';
refused mcp_with('SezzleeTool read_result GET /r "Read"', 'SezzleeListMode direct'), 4, 'the name read_result is taken';

my $check = $httpd->configure(mcp_with('<IfModule sezzlee_module>', 'sezzleelistmode Direct', '</IfModule>',
        'SezzleeTool get_b GET /b/{id} "Fetch b"', 'SezzleeArgument get_b id fill="%{REMOTE_USER}"')
        . "<Location \"/mcp/\">\nSezzleeTimeout 500ms\nSezzleeAllowOrigin HTTPS://App.example:443/\n</Location>\n")->check;
ok $check->{ok}, 'a configuration as people type it' or diag $check->{output};

done_testing;
