package Bench::Quality::Sizes;

# What the answers of search_tools and load_tool cost an agent, over whole APIs.

use v5.36;

use Bench::Inputs qw(document);
use Bench::Quality::Tokens qw(count_tokens);
use Bench::Report qw(median progress table verdict);
use List::Util qw(head max uniq);
use Sezzlee::Fixtures qw(endpoint);
use Sezzlee::Httpd ();
use Sezzlee::Util qw(from_json read_file to_json);

my %TITLES = (github => 'GitHub', stripe => 'Stripe');

# Each operation's summary, or the first six words of its description.
sub _queries ($file) {
    my $paths = from_json(read_file($file))->{paths};
    return map { $_->{summary} // join ' ', head 6, split ' ', ($_->{description} // '') =~ s/<.*?>//gr }
        grep { ref eq 'HASH' && $_->{responses} } map { values %{$_} } values %{$paths};
}

sub _names ($answer) { return map { ref ? $_->{name} : $_ } map { @{ $_ // [] } } @{$answer}{qw(results more)} }

# `$target` is the measure that has a limit, and that limit.
sub _row ($api, $answer, $target, @texts) {
    my @tokens = sort { $a <=> $b } count_tokens(@texts);
    my %measures = (median => median(@tokens), p90 => $tokens[0.9 * @tokens]);
    my ($measure, $limit) = @{$target};
    return [$api, $answer, scalar @texts, @measures{qw(median p90)}, max(@tokens),
        verdict("$measure $limit", $measures{$measure} <= $limit)];
}

# No rule covers the routes, so every card pays for `authUncertain`.
sub _rows ($name) {
    progress("answers: $TITLES{$name}");
    my $file = document($name);
    my $httpd = Sezzlee::Httpd->start(expect => [qr/SZ0/],
        config => endpoint('/mcp', qq{SezzleeOpenAPI "$file" /api}));
    my $client = $httpd->client;
    my @searches = map { $client->call(search_tools => { query => $_ }) } _queries($file);
    my @names = uniq map { _names($_->{answer}) } @searches;
    my $cards = median(map { scalar @{ $_->{answer}{results} } } @searches);
    return (
        _row($TITLES{$name}, "search_tools ($cards cards)", [median => 450], map { $_->{text} } @searches),
        _row($TITLES{$name}, 'load_tool', [p90 => 1000],
            map { $client->call(load_tool => { name => $_ })->{text} } @names),
        _row($TITLES{$name}, 'tools/list', [median => 750], to_json($client->rpc('tools/list')->{json}{result}{tools})),
    );
}

sub report () {
    table('Tokens in an answer', [qw(API Answer Count Median p90 Largest Target)],
        map { _rows($_) } sort keys %TITLES);
    return;
}

1;
