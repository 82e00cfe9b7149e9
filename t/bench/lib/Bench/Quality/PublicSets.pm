package Bench::Quality::PublicSets;

# Other people's labelled queries, as the sets that Bench::Quality takes.
# docs/reference/search.md says where their files come from.

use v5.36;

use Encode qw(encode_utf8);
use Exporter qw(import);
use List::Util qw(pairs);
use Sezzlee::Util qw(from_json read_file scratch_dir to_json write_file);

our @EXPORT_OK = qw(public_sets);

my $SCRATCH = scratch_dir();

sub _document ($title, $paths) {
    return write_file("$SCRATCH/$title.json", to_json({ openapi => '3.0.3',
        info => { title => $title, version => '1' }, paths => $paths }));
}

sub _records ($file) { return map { from_json($_) } split /\n/, read_file($file) }

sub _one_line ($text) { return encode_utf8(substr join(' ', split ' ', $text), 0, 1000) }

# A function as a POST, with a body of its arguments.
sub _function ($properties, $result, %members) {
    my $content = sub ($schema) { { 'application/json' => { schema => $schema } } };
    return { post => { %members,
        requestBody => { content => $content->({ type => 'object', properties => $properties }) },
        responses => { 200 => { description => 'OK', content => $content->($result) } } } };
}

sub _restbench ($file) {
    my $document = $file =~ s/[.]json\z/_oas.json/r;
    my $paths = from_json(read_file($document))->{paths};
    my @queries;
    for my $request (@{ from_json(read_file($file)) }) {
        # A few labels name no operation of the document.
        my %labels = map { $_->[1] && $paths->{ $_->[1] } ? ("@{$_}" => 1) : () }
            map { [split] } @{ $request->{solution} };
        push @queries, [_one_line($request->{query}), sort keys %labels] if %labels;
    }
    return { document => $document, queries => \@queries };
}

# Each plugin becomes one operation. Every tenth one-line query is asked.
sub _metatool ($dir) {
    my $plugins = from_json(read_file("$dir/plugin_des.json"));
    my %path_of = map { $_ => '/' . s/\W//gr } keys %{$plugins};
    my %paths = map {
        $path_of{$_} => { get => { operationId => $_, description => $plugins->{$_},
            responses => { 200 => { description => 'OK' } } } }
    } keys %path_of;
    my @rows = map { /\A"?(.+?)"?,([^,]+?)\r?\z/ && $path_of{$2} ? [$1, "GET $path_of{$2}"] : () }
        split /\n/, read_file("$dir/all_clean_data.csv");
    return { queries => [@rows[grep { $_ % 10 == 0 } keys @rows]], document => _document(MetaTool => \%paths) };
}

sub _schema_of ($sample) {
    return { type => 'array', items => _schema_of($sample->[0]) } if ref $sample eq 'ARRAY';
    return {} if ref $sample ne 'HASH';
    return { type => 'object', properties => { map { $_ => _schema_of($sample->{$_}) } keys %{$sample} } };
}

sub _toollens_operation ($text) {
    my $keys = join '|', qw(category_name tool_name api_name api_description
        required_params optional_params return_schema);
    my (undef, %field) = split /(?:\A|, )($keys):/, $text;
    my %value = map { $_ => from_json(encode_utf8($field{$_})) } qw(required_params optional_params return_schema);
    my %properties = map { $_->{name} => { type => 'string', description => $_->{description} // '' } }
        map { @{$_} } @value{qw(required_params optional_params)};
    return _function(\%properties, _schema_of($value{return_schema}),
        operationId => "$field{tool_name} $field{api_name}", summary => $field{api_name},
        description => $field{api_description}, tags => [@field{qw(category_name tool_name)}]);
}

sub _toollens ($dir) {
    my %paths = map { ("/t/$_->{_id}" => _toollens_operation($_->{text})) } _records("$dir/corpus.jsonl");
    my %text_of = map { $_->{_id} => $_->{text} } _records("$dir/queries.jsonl");
    my %labels;
    push @{ $labels{ $_->key } }, 'POST /t/' . $_->value
        for pairs read_file("$dir/qrels/test.tsv") =~ /^(\d+)\t(\d+)/mg;
    return { document => _document(ToolLens => \%paths),
        queries => [map { [_one_line($text_of{$_}), @{ $labels{$_} }] } sort keys %labels] };
}

# The functions of all requests make one API.
sub _bfcl ($dir) {
    my $file = 'BFCL_v4_live_multiple.json';
    my %answer_of = map { $_->{id} => $_->{ground_truth} } _records("$dir/possible_answer/$file");
    my (%paths, %path_of, @queries);
    for my $request (_records("$dir/$file")) {
        for my $function (@{ $request->{function} }) {
            my $given = $function->{parameters}{properties};
            my %properties = map { $_ => { description => $given->{$_}{description} // '',
                $given->{$_}{enum} ? (enum => $given->{$_}{enum}) : () } } keys %{$given};
            my $path = $path_of{ $function->{name} } //= '/t/' . keys %paths;
            $paths{$path} //= _function(\%properties, {},
                operationId => $function->{name}, description => $function->{description});
        }
        push @queries, [_one_line($request->{question}[0][-1]{content}),
            map {"POST $path_of{$_}"} map { keys %{$_} } @{ $answer_of{ $request->{id} } }];
    }
    return { document => _document(BFCL => \%paths), queries => \@queries };
}

# Pairs of a name and a set, for those that `$data` holds.
sub public_sets ($data) {
    my @sets;
    for my $source (
        ['RestBench TMDB', 'restbench/tmdb.json', \&_restbench],
        ['RestBench Spotify', 'restbench/spotify.json', \&_restbench],
        [MetaTool => 'metatool', \&_metatool],
        [ToolLens => 'toollens', \&_toollens],
        ['BFCL live', 'bfcl', \&_bfcl],
    ) {
        my ($name, $path, $reader) = @{$source};
        if ($data && -e "$data/$path") { push @sets, $name => [$reader->("$data/$path")] }
        else { say "\n$name is left out: SEARCH_DATA does not hold $path." }
    }
    return @sets;
}

1;
