package Bench::Quality::Tokens;

# Counts tokens as o200k_base does, with npm's gpt-tokenizer.

use v5.36;

use Encode qw(decode_utf8);
use Exporter qw(import);
use Sezzlee::Util qw(out_dir run_or_die scratch_dir to_json write_file);

our @EXPORT_OK = qw(count_tokens);

# The texts are UTF-8 bytes. Returns a count for each.
sub count_tokens (@texts) {
    my $dir = scratch_dir();
    my $file = write_file("$dir/texts.json", to_json([map { decode_utf8($_) } @texts]));
    return split /\n/, run_or_die('node', out_dir() . '/tokenizer/count.mjs', $file);
}

1;
