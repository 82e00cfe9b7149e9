# How probes shape a search and a direct listing, with doubts shown or hidden.
use v5.36;

use Sezzlee::Backend ();
use Sezzlee::Fixtures qw(endpoint);
use Sezzlee::Httpd ();
use Test::More;

my $backend = Sezzlee::Backend->start;

# Only a probe settles a rule on the query. `e` stays a doubt, and `f` is none.
my %rule_of = (
    (map { $_ => q(Require expr "%{QUERY_STRING} == 'q=1'") } qw(a c)),
    (map { $_ => q(Require expr "%{QUERY_STRING} != 'q=1'") } qw(b d)),
    e => "Require all granted\nSezzleeHandlerGuard undeclared",
    f => 'Require all granted',
);

sub probing ($path, @lines) {
    return endpoint("/$path", 'SezzleeVisibilityTier probe', @lines,
        map {qq{SezzleeTool $_ GET /api/$_?q={q} "Tool"}} sort keys %rule_of);
}

my $httpd = Sezzlee::Httpd->start(
    modules => [qw(proxy proxy_http)],
    expect  => [qr/SZ0202/, qr/AH01630/],
    config  => join "\n", 'ProxyPass /api/ ' . $backend->url('/'),
    (map {"<Location /api/$_>\n$rule_of{$_}\n</Location>"} sort keys %rule_of),
    probing('show'),
    probing('hide', 'SezzleeOnUnknown hide'),
    probing('few', 'SezzleeProbeTopK 1'),
    probing('few-hide', 'SezzleeProbeTopK 1', 'SezzleeOnUnknown hide'),
    probing('direct', 'SezzleeListMode direct'),
    probing('direct-hide', 'SezzleeListMode direct', 'SezzleeOnUnknown hide'));

sub names (@tools) {
    return join ' ', map { $_->{name} . (($_->{_meta} // $_)->{authUncertain} ? '?' : '') } @tools;
}

sub found ($path, %arguments) {
    my $answer = $httpd->client(endpoint => "/$path")->search('', %arguments);
    return names(@{ $answer->{results} }) . " of $answer->{total}";
}

sub listed ($path) {
    return names(@{ $httpd->client(endpoint => "/$path")->rpc('tools/list')->{json}{result}{tools} });
}

is found('show'), 'b d e? f of 6', 'probes settle the results, and leave the total alone';
is found('show', limit => 2), 'b d of 6', 'the next in rank takes the place of a refused one';
is found('hide'), 'b d f of 1', 'a probe brings back a hidden doubt';
is found('few'), 'b? c? d? e? f of 6', 'past the budget a doubt stays one';
is found('few-hide', limit => 1), 'f of 1', '... or gives way to a sure tool far down the ranks';
is listed('direct'), 'b d e? f', 'a direct listing is probed too';
is listed('direct-hide'), 'b d f', '... and hides what stays a doubt';
is $httpd->client(endpoint => '/hide')->load('b')->{name}, 'b', 'what a search found can be loaded';
is $httpd->client(endpoint => '/show')->load('a')->{error}, 'unknown_tool', 'what it dropped cannot';
is scalar $backend->requests, 0, 'the backend saw nothing';

done_testing;
