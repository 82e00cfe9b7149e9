package Bench::Report;

# Markdown tables, and the arithmetic that goes into them.

use v5.36;

use Exporter qw(import);

our @EXPORT_OK = qw(figure median progress table verdict);

sub median (@values) {
    my @sorted = sort { $a <=> $b } @values;
    return ($sorted[$#sorted / 2] + $sorted[@sorted / 2]) / 2;
}

# About three significant digits.
sub figure ($value) {
    my $text = sprintf '%.*f', abs $value < 10 ? 2 : abs $value < 100 ? 1 : 0, $value;
    return $text =~ s/\d\K(?=(?:\d{3})+\z)/,/gr;
}

sub verdict ($target, $is_met) {
    return "$target: " . ($is_met ? 'met' : '**missed**');
}

sub table ($title, $header, @rows) {
    return if !@rows;
    say "\n### $title\n";
    say '| ' . join(' | ', @{$_}) . ' |' for $header, [('---') x @{$header}], @rows;
    return;
}

sub progress ($text) {
    print {*STDERR} "bench: $text\n";
    return;
}

1;
