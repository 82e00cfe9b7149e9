package Bench::Speed;

# Server CPU per call, each case against its yardstick, interleaved in rounds.

use v5.36;

use Bench::Cases qw(make_case);
use Bench::Load qw(measure);
use Bench::Report qw(figure median progress table verdict);
use List::Util qw(max min uniq);

my %YARDSTICKS = (
    static => 'a static file',
    get => '`ProxyPass`',
    get_large => '`ProxyPass`',
    post_large => '`ProxyPass`',
    post_file => '`ProxyPass`',
    invoke => 'a plain call',
    invoke_large => 'the whole answer',
    invoke_huge => 'fetching it again',
    'sdk_session sdk_nothing' => 'SDK, empty tool, one session',
    'sdk_stateless sdk_nothing' => 'SDK, empty tool, stateless',
    'sdk_session peer_get' => 'SDK, one GET, one session',
    'sdk_stateless peer_get' => 'SDK, one GET, stateless',
    'toolbox peer_get' => 'MCP Toolbox',
    'toolbox peer_get_large' => 'MCP Toolbox',
    peer_search => 'FastMCP, 5 hits',
    peer_invoke => 'FastMCP',
);

# [group, label, case, yardstick, target, milliseconds]. A target is the largest
# ratio to the yardstick; so many milliseconds of CPU meet it too.
my @ROWS = (
    [search => 'Search, 8 cards and 12 names', 'main search', 'main static', 1.1],
    [peers => 'Search, 8 cards and 12 names', 'main search', 'sdk_session sdk_nothing', 1 / 3],
    [peers => 'Search, 8 cards and 12 names', 'main search', 'sdk_stateless sdk_nothing', 1 / 3],
    [peers => 'Search, 8 cards and 12 names', 'main search', 'fastmcp peer_search', 1 / 50],
    [uncached => 'Search, no cache, by user', 'user search', 'user static', 3],
    [uncached => 'Search, no cache, by claim', 'claim search', 'claim static', 3],
    [uncached => 'Search, no cache, by group file', 'group search', 'group static', 6],
    [load => '`load_tool`, median tool', 'main load', 'main static', 1.5],
    [load => '`tools/list`', 'main list', 'main static', 1.5],
    [invoke => 'Call, 1 KiB', 'main invoke', 'main get', 1.2],
    [invoke => 'Call, 1 KiB, no login', 'open invoke', 'open get', 1.2],
    [peers => 'Call, 1 KiB, no login', 'open invoke', 'sdk_session peer_get', 1 / 3],
    [peers => 'Call, 1 KiB, no login', 'open invoke', 'sdk_stateless peer_get', 1 / 3],
    [toolbox => 'Call, 1 KiB, no login', 'open invoke', 'toolbox peer_get', 1 / 3],
    [toolbox => 'Call, 200 KiB out, no login', 'open invoke_large', 'toolbox peer_get_large', 1 / 3],
    [gateway => 'Call with a credential, audit and redaction', 'gateway invoke_named', 'main invoke', 1.25],
    [select => 'Call, `select` on 200 KiB', 'main invoke_select', 'main invoke_large', 1],
    [large => 'Call, 200 KiB out', 'main invoke_large', 'main get_large', 1.5],
    [large => 'Call, 200 KiB in', 'main invoke_post', 'main post_large', 4],
    [stored => '`read_result`, a page of 10 MiB', 'main read_result', 'main invoke_huge', 1 / 5, 20],
    [graph => 'Search, Microsoft Graph beta', 'graph search', 'main static', 5],

    [graph => 'Search, Microsoft Graph beta', 'graph search', 'graph static'],
    [peers => 'Call, 1 KiB, no login', 'open invoke', 'fastmcp peer_invoke'],
    [probes => 'Search, probe tier, no cache', 'probe search', 'probe static'],
    [schemas => 'Search, 5 schemas', 'main schemas', 'main static'],
    [schemas => '`load_tool`, Stripe', 'stripe load_charge', 'main static'],
    [direct => 'Direct listing, first page', 'direct list', 'main static'],
    [yaml => 'Search, 20 tools from YAML', 'petstore pets', 'main static'],
    [multipart => 'Call, 200 KiB file', 'main invoke_file', 'main post_file'],
    [limits => 'Call, rate limit in shared memory', 'limited invoke', 'main invoke'],
    [redis => 'Call, rate limit in Redis', 'redis invoke', 'main invoke'],
    [redis => '`read_result` from Redis', 'redis read_result', 'redis invoke_huge'],
    [http2 => 'Search, HTTP/2', 'http2 search', 'http2 static'],
    [http2 => 'Call, HTTP/2', 'http2 invoke', 'http2 get'],
    [prefork => 'Search, prefork', 'prefork search', 'prefork static'],
    [prefork => 'Call, prefork', 'prefork invoke', 'prefork get'],
);

sub groups () { return uniq map { $_->[0] } @ROWS }

sub _times ($ratio) {
    return $ratio < 0.5 ? figure(1 / $ratio) . 'x cheaper' : figure($ratio) . 'x';
}

sub _verdict ($ratio, $cpu, $target, $milliseconds = 0) {
    my $text = $target < 1 ? 1 / $target . 'x cheaper' : "${target}x";
    return verdict($milliseconds ? "$milliseconds ms or $text" : $text,
        $ratio <= $target || $cpu <= 1000 * $milliseconds);
}

sub _cells ($row, $samples) {
    my (undef, $label, $case, $yardstick, @target) = @{$row};
    my ($ours, $theirs) = @{$samples}{ $case, $yardstick };
    my @ratios = map { $ours->[$_]{cpu} / $theirs->[$_]{cpu} } keys @{$ours};
    my $ratio = median(@ratios);
    my $both = sub ($measure) {
        join ' / ', map { figure(median(map { $_->{$measure} } @{$_})) } $ours, $theirs;
    };
    @ratios = map { 1 / $_ } @ratios if $ratio < 0.5;
    return [$label, $YARDSTICKS{$yardstick} // $YARDSTICKS{ (split ' ', $yardstick)[1] },
        $both->('cpu'), $both->('p99'),
        sprintf('%s (%s-%s)', _times($ratio), figure(min @ratios), figure(max @ratios)),
        @target ? _verdict($ratio, median(map { $_->{cpu} } @{$ours}), @target) : ()];
}

sub report ($is_wanted, $rounds) {
    my @rows = grep { $is_wanted->{ $_->[0] } } @ROWS or return;
    my @names = uniq map { @{$_}[2, 3] } @rows;
    my %cases = map { $_ => make_case($_) } @names;
    my %samples;
    # Round 0 warms caches and compilers.
    for my $round (0 .. $rounds) {
        progress("round $round of $rounds");
        for my $name (@names) {
            # Node.js is slow at first, and again after it has been idle.
            measure($cases{$name}, $round ? 2 : 6) if $name =~ /sdk/;
            my $sample = measure($cases{$name}, 1);
            push @{ $samples{$name} }, $sample if $round;
        }
    }
    my @header = ('Request', 'Against', 'CPU µs', 'p99 µs', 'CPU ratio (range)');
    table('Targets', [@header, 'Target'], map { _cells($_, \%samples) } grep { $_->[4] } @rows);
    table('Other paths', \@header, map { _cells($_, \%samples) } grep { !$_->[4] } @rows);
    return;
}

1;
