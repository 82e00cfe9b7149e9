# How probes shape a search and a direct listing, with doubts shown or hidden.
use v5.36;

use Sezzlee::Backend ();
use Sezzlee::Fixtures qw(endpoint);
use Sezzlee::Httpd ();
use Test::More;

my $backend = Sezzlee::Backend->start;

# Only a probe settles a rule on the query. Tools rank by their names here.
my %rule_of = (
    (map { $_ => q(Require expr "%{QUERY_STRING} == 'q=1'") } qw(a_refused also_refused)),
    (map { $_ => q(Require expr "%{QUERY_STRING} != 'q=1'") } qw(admitted_1 admitted_2)),
    guarded => "Require all granted\nSezzleeHandlerGuard undeclared",
    sure => 'Require all granted',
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

# The names in their order, with a mark on those that have authUncertain.
sub names (@tools) {
    return [map { ($_->{_meta} // $_)->{authUncertain} ? "uncertain $_->{name}" : $_->{name} } @tools];
}

sub search ($path, %arguments) { return $httpd->client(endpoint => "/$path")->search('', %arguments) }

sub found (@arguments) { return names(@{ search(@arguments)->{results} }) }

sub listed ($path) {
    return names(@{ $httpd->client(endpoint => "/$path")->rpc('tools/list')->{json}{result}{tools} });
}

my @SETTLED = ('admitted_1', 'admitted_2', 'uncertain guarded', 'sure');
my @CERTAIN = qw(admitted_1 admitted_2 sure);

is_deeply found('show'), \@SETTLED, 'probes settle the results';
is search('show')->{total}, 6, '... and leave the total alone';
is_deeply found('show', limit => 2), [qw(admitted_1 admitted_2)], 'the next in rank takes the place of a refused one';
is_deeply found('hide'), \@CERTAIN, 'a probe brings back a hidden doubt';
is search('hide')->{total}, 1, '... which the total does not count';
is_deeply found('few'), [(map {"uncertain $_"} qw(admitted_1 admitted_2 also_refused guarded)), 'sure'],
    'past the budget a doubt stays one';
is_deeply found('few-hide', limit => 1), ['sure'], '... or gives way to a sure tool far down the ranks';
is_deeply listed('direct'), \@SETTLED, 'a direct listing is probed too';
is_deeply listed('direct-hide'), \@CERTAIN, '... and hides what stays a doubt';
is $httpd->client(endpoint => '/hide')->load('admitted_1')->{name}, 'admitted_1', 'what a search found can be loaded';
is $httpd->client(endpoint => '/show')->load('a_refused')->{error}, 'unknown_tool', 'what it dropped cannot';
is scalar $backend->requests, 0, 'the backend saw nothing';

done_testing;
