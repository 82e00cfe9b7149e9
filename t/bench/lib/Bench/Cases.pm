package Bench::Cases;

# The requests that are timed. A case is named "SERVER KIND", and making it
# checks its answers in full; under load each answer is checked for `expect`.

use v5.36;

use Bench::Inputs qw(json_of_size queries);
use Bench::Servers qw(client server);
use Carp qw(croak);
use Exporter qw(import);
use List::Util qw(any);
use MIME::Base64 qw(encode_base64);
use Sezzlee::Util qw(to_json);

our @EXPORT_OK = qw(make_case);

my $QUERY_COUNT = 500;
my $RECORD = 'records/1001';
my %REPOSITORY = (owner => 'octo', repo => 'hello');
my $FILE = pack 'C*', map { 1 + $_ % 255 } 1 .. 200 << 10;

sub _rpc ($method, $params) {
    return qq({"jsonrpc":"2.0","id":100000000,"method":"$method","params":$params});
}

sub _call ($tool, $arguments) {
    return _rpc('tools/call', qq({"name":"$tool","arguments":)
        . (ref $arguments ? to_json($arguments) : $arguments) . '}');
}

sub _get ($path) { return path => "/api/$path", expect => $RECORD }

sub _invoke ($client, $path, $tool, $arguments, $more = '') {
    my $text = qq({"name":"$tool"$more,"arguments":) . (ref $arguments ? to_json($arguments) : $arguments) . '}';
    my $answer = $client->with(endpoint => $path)->call(invoke_tool => \$text)->{answer};
    croak "$tool: " . to_json($answer) if ($answer->{body}{items}[1]{id} // 0) != 1001;
    return path => $path, expect => $RECORD, bodies => [_call(invoke_tool => $text)];
}

# Only queries that fill their limit count: the others are cheaper.
sub _search ($client, $name, %arguments) {
    my @bodies;
    for my $query (queries($name eq 'graph' ? $name : 'github')) {
        my ($results, $more) = map { $_ // [] } @{ $client->search($query, %arguments) }{qw(results more)};
        next if $arguments{limit} ? @{$results} != $arguments{limit} : @{$results} + @{$more} != 20;
        croak "probes left a tool undecided for '$query'"
            if $name eq 'probe' && any { $_->{authUncertain} } @{$results};
        push @bodies, _call(search_tools => { query => $query, %arguments });
        return bodies => \@bodies, expect => 'description' if @bodies == $QUERY_COUNT;
    }
    croak "$name has only " . @bodies . ' queries that fill their limit';
}

# The tool of median size among the first hits of 200 searches.
sub _load ($client) {
    my %size_of = map { $_ => length $client->call(load_tool => { name => $_ })->{text} }
        map { $_->{name} } map { $client->search($_, limit => 1)->{results}[0] // () }
        (queries('github'))[0 .. 199];
    my @names = sort { $size_of{$a} <=> $size_of{$b} || $a cmp $b } keys %size_of;
    return bodies => [_call(load_tool => { name => $names[@names / 2] })],
        expect => 'inputSchema';
}

# Other cases push a stored result out, so each round stores its own.
sub _read_result ($client) {
    return path => '/bodies', expect => 'nextOffset', connections => 1, refresh => sub {
        my $answer = $client->with(endpoint => '/bodies')->invoke('get_huge');
        my $handle = $answer->{stored}{handle} // croak 'not stored: ' . to_json($answer);
        return [map { _call(read_result => { handle => $handle, path => '/items',
            offset => 1000 * $_, limit => 100 }) } map { $_ * 37 % 70 } 1 .. 70];
    };
}

my %KINDS = (
    static => sub (@) { path => '/static.json', expect => $RECORD },
    search => sub ($client, $name) { _search($client, $name) },
    schemas => sub ($client, $name) { _search($client, $name, detail => 'schema', limit => 5) },
    pets => sub (@) {
        bodies => [map { _call(search_tools => { query => $_ }) } 'find pets', 'new order'],
            expect => 'description';
    },
    load => sub ($client, $) { _load($client) },
    load_charge => sub (@) {
        bodies => [_call(load_tool => { name => 'post_charges' })], expect => 'inputSchema';
    },
    list => sub (@) { bodies => [_rpc('tools/list', '{}')], expect => 'inputSchema' },
    read_result => sub ($client, $) { _read_result($client) },

    get => sub (@) { _get('repos/octo/hello') },
    get_large => sub (@) { _get('large') },
    post_large => sub (@) { return _get('sink'), bodies => [json_of_size(200 << 10)] },
    post_file => sub (@) {
        return _get('repos/octo/hello'), type => 'multipart/form-data; boundary=b', bodies => [
            qq{--b\r\nContent-Disposition: form-data; name="file"\r\n\r\n$FILE\r\n--b--\r\n}];
    },
    invoke => sub ($client, $) { _invoke($client, '/mcp', repos_get => \%REPOSITORY) },
    invoke_named => sub ($client, $) { _invoke($client, '/mcp', gh_repos_get => \%REPOSITORY) },
    invoke_select => sub ($client, $) {
        _invoke($client, '/bodies', get_large => {}, ',"select":["items.id","items.url"]');
    },
    invoke_large => sub ($client, $) { _invoke($client, '/bodies', get_large => {}) },
    invoke_post => sub ($client, $) {
        _invoke($client, '/bodies', post_json => json_of_size(200 << 10));
    },
    invoke_file => sub ($client, $) {
        _invoke($client, '/bodies', post_file => { file => { base64 => encode_base64($FILE, '') } });
    },
    invoke_huge => sub (@) {
        path => '/bodies', expect => 'handle', connections => 1,
            bodies => [_call(invoke_tool => { name => 'get_huge' })];
    },

    sdk_nothing => sub (@) { bodies => [_call(nothing => {})], expect => '"done"' },
    peer_get_large => sub (@) { bodies => [_call(get_large => {})], expect => $RECORD },
    peer_get => sub (@) { bodies => [_call(get => {})], expect => $RECORD },
    # More connections would leave a good part of its few calls unfinished.
    peer_search => sub (@) {
        return _search(client(server('main')), 'main'), expect => '###', connections => 1;
    },
    peer_invoke => sub (@) {
        bodies => [_call(call_tool => { name => 'reposget', arguments => \%REPOSITORY })],
            expect => $RECORD, connections => 2;
    },
);

sub make_case ($name, $server = undef) {
    my ($server_name, $kind) = split ' ', $name;
    $server //= server($server_name);
    return { server => $server, path => '/mcp', http2 => $server_name eq 'http2',
        $KINDS{$kind}->(client($server), $server_name) };
}

1;
