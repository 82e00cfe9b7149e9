package Bench::Quality;

# Search quality beside the peers', on labelled queries. A set is a list of
# { document, queries => [[text, right operations...]] }.

use v5.36;

use Bench::Inputs qw(corpus_file peer_file python);
use Bench::Quality::PublicSets qw(public_sets);
use Bench::Quality::Sizes ();
use Bench::Report qw(progress table);
use Carp qw(croak);
use List::Util qw(pairs sum0);
use Sezzlee::Util qw(out_dir read_file run_or_die scratch_dir source_dir write_file);

my $SCRATCH = scratch_dir();

sub _own_set ($name) {
    my @parts;
    for (split /\n/, read_file(source_dir() . "/t/bench/queries/$name.tsv")) {
        if (/\A\[(.+)\]\z/) { push @parts, { document => corpus_file($1) } }
        elsif (/\A[^#]/) { push @{ $parts[-1]{queries} }, [split /\t/] }
    }
    return \@parts;
}

sub _sets () {
    return 'Check set' => _own_set('check'), 'Tuning set' => _own_set('tuning'),
        public_sets($ENV{SEARCH_DATA});
}

sub _rankings ($parts, @command) {
    my @files;
    for my $part (@{$parts}) {
        my $queries = join '', map { "$_->[0]\n" } @{ $part->{queries} };
        push @files, $part->{document}, write_file("$SCRATCH/" . @files, $queries);
    }
    return map { [split /\t/] } run_or_die(@command, @files) =~ /(.*)\n/g;
}

# Rankers differ in how they spell a path's fragment and variables.
sub _key ($operation) { return $operation =~ s/[#].*//r =~ s/[{].*?[}]/{}/gr }

# hit@1, hit@5, recall@5 and the reciprocal rank.
sub _scores ($query, $ranking) {
    my (undef, @labels) = @{$query};
    my %wanted = map { _key($_) => 1 } @labels;
    my $count = keys %wanted;
    my @ranks = grep { delete $wanted{ _key($ranking->[$_ - 1]) } } 1 .. @{$ranking};
    my $best = $ranks[0] // 9**9**9;
    return [$best == 1, $best <= 5, (grep { $_ <= 5 } @ranks) / $count, 1 / $best];
}

sub _means ($queries, @rankings) {
    croak 'a ranker did not answer each query with one line' if @rankings != @{$queries};
    my @scores = map { _scores($queries->[$_], $rankings[$_]) } keys @rankings;
    return map {
        my $measure = $_;
        sprintf '%.3f', sum0(map { $_->[$measure] } @scores) / @scores;
    } 0 .. 3;
}

sub report () {
    my @rankers = (
        mod_sezzlee => [out_dir() . '/bench/rank'],
        'Plain BM25' => [python(), peer_file('rank.py'), 'bm25'],
        'FastMCP BM25' => [python(), peer_file('rank.py'), 'fastmcp'],
        'sezzlee formula' => [python(), peer_file('rank.py'), 'sezzlee'],
    );
    my @rows;
    for my $pair (pairs _sets()) {
        my ($name, $parts) = @{$pair};
        my @queries = map { @{ $_->{queries} } } @{$parts};
        progress("ranking: $name");
        push @rows, map {
            ["$name (" . @queries . ')', $_->key,
                _means(\@queries, _rankings($parts, @{ $_->value }))];
        } pairs @rankers;
    }
    table('Search quality', [qw(Queries Ranking hit@1 hit@5 recall@5 MRR@10)], @rows);
    Bench::Quality::Sizes::report();
    return;
}

1;
