# A scrape has a bounded number of series, whatever callers try.
use v5.36;

use List::Util qw(sum);
use Sezzlee::Fixtures qw(endpoint);
use Sezzlee::Httpd ();
use Test::More;

my @tools = map { "get_$_" } 1 .. 300;
my $httpd = Sezzlee::Httpd->start(files => { 'htdocs/a' => 'a' }, expect => [qr/AH01630/],
    config => endpoint('/mcp', map { qq{SezzleeTool $_ GET /a "A tool"} } @tools) . <<~'CONF');
    <Location /a>
        Require ip 127.0.0.1
    </Location>
    <Location /status>
        SetHandler sezzlee-status
        Require local
    </Location>
    CONF

for my $client ($httpd->client(from => '127.0.0.2'), $httpd->client) {
    $client->invoke($_) for @tools, @tools;
}
my $text = $httpd->client->get('/status?metrics')->{body};

for my $case ([forbidden => 128], [ok => 256]) {
    my ($outcome, $limit) = @{$case};
    my %calls = $text =~ /^sezzlee_calls_total\{.*operation="(.*)",outcome="$outcome"\} (\d+)$/mg;
    is sum(values %calls), 2 * @tools, "$outcome: every call is counted";
    is delete $calls{'(other)'}, 2 * (@tools - $limit), '... those past the limit together';
    is_deeply \%calls, { map { $_ => 2 } @tools[0 .. $limit - 1] }, '... and the first by name';
}

done_testing;
