# Generated arguments go through httpd to OpenAPI validators written by others,
# which must accept each request and decode the same values from it.
use v5.36;

use MIME::Base64 qw(encode_base64);
use Sezzlee::Daemon qw(free_port);
use Sezzlee::Httpd ();
use Sezzlee::Util qw(from_json pick scratch_dir source_dir to_json write_file);
use Test::More;

my $ROUNDS = $ENV{SEZZLEE_ROUNDS} // 25;
srand 7;

sub object (%properties) {
    return { type => 'object', properties => \%properties,
        required => [sort keys %properties], additionalProperties => \0 };
}

sub list ($items) { return { type => 'array', items => $items } }

my $STRING = { type => 'string' };
my $INTEGER = { type => 'integer' };
my $FILE = { type => 'string', format => 'binary' };
my %FLAT = (
    string => $STRING, integer => $INTEGER, number => { type => 'number' },
    boolean => { type => 'boolean' }, strings => list($STRING), integers => list($INTEGER),
    object => object(a => $STRING, b => $INTEGER),
);
my $NESTED = object(a => $STRING, rows => list(object(n => $INTEGER, tags => list($STRING))));

my @PLAIN = qw(a Z 7 - _ ~ ! * ' : @ $);
my @ANY = (@PLAIN, split(//, q{ /?#[]&=+%;,|"\\.<>{}()}), '%41', "\t", "\n",
    "\x{E9}", "\x{65E5}", "\x{1F600}");

sub generate ($schema, $alphabet) {
    my %makers = (
        string => sub { join '', 'x', (map { pick(@{$alphabet}) } 0 .. rand 6), 'y' },
        integer => sub { pick(1, -1) * (1 + int rand 10**pick(1, 8, 15)) },
        number => sub { pick(0.5, -19.99, 1e-7, 1e21, 3) },
        boolean => sub { pick(\1, \0) },
        array => sub { [map { generate($schema->{items}, $alphabet) } 0 .. rand 3] },
        object => sub {
            +{ map { $_ => generate($schema->{properties}{$_}, $alphabet) } @{ $schema->{required} } };
        },
    );
    return $makers{ $schema->{type} }->() if !$schema->{format};
    return { name => 'a b.bin', mediaType => pick('image/png', 'text/csv'),
        base64 => encode_base64(join('', map { pick("\r\n--", chr rand 256) } 0 .. rand 200), '') };
}

my (%paths, @cases);

sub add_case ($name, $path, $operation, $schema, $alphabet) {
    $paths{$path}{post} = { %{$operation}, operationId => $name,
        responses => { 200 => { description => 'The decoded values' } } };
    push @cases, { name => $name, schema => $schema, alphabet => $alphabet };
    return;
}

sub add_parameter ($validator, $name, $parameter, $schema, $alphabet) {
    my $path = "/$validator/$name" . ($parameter->{in} eq 'path' ? '/{v}' : '');
    my %described = (name => 'v', required => \1, %{$parameter},
        $parameter->{content} ? () : (schema => $schema));
    return add_case($name, $path, { parameters => [\%described] }, object(v => $schema), $alphabet);
}

sub add_body ($name, $type, $schema) {
    my $body = { required => \1, content => { $type => { schema => $schema } } };
    return add_case($name, "/express/$name", { requestBody => $body }, $schema, \@ANY);
}

# Neither validator reads the label style; t/unit/style_test.c has its cells.
for my $place (qw(path_simple path_matrix query_form header_simple)) {
    my ($in, $style) = split /_/, $place;
    for my $explode (0, 1) {
        for my $type (sort keys %FLAT) {
            # Exegesis decodes headers, which are not encoded, and one cell twice.
            my $name = "${place}_${explode}_$type";
            my $is_plain = $in eq 'header' || $name eq 'path_simple_1_object';
            add_parameter(exegesis => $name,
                { in => $in, style => $style, explode => $explode ? \1 : \0 },
                $FLAT{$type}, $is_plain ? \@PLAIN : \@ANY);
        }
    }
}
for my $delimited ([space => ' '], [pipe => '|']) {
    my ($name, $delimiter) = @{$delimited};
    add_parameter(exegesis => $name, { in => 'query', style => "${name}Delimited", explode => \0 },
        $FLAT{strings}, [grep { $_ ne $delimiter } @ANY]);
}
add_parameter(exegesis => 'deep', { in => 'query', style => 'deepObject', explode => \1 },
    $NESTED, \@ANY);
add_parameter(exegesis => 'reserved', { in => 'query', allowReserved => \1 },
    $STRING, [grep { !/%/ } @ANY]);
add_parameter(exegesis => "content_$_",
    { in => $_, content => { 'application/json' => { schema => $NESTED } } },
    $NESTED, $_ eq 'header' ? \@PLAIN : \@ANY) for qw(path query header);
add_parameter(express => "cookie_$_", { in => 'cookie' }, $FLAT{$_},
    [grep { !/[;\t\n]/ } @ANY]) for qw(string integer);
add_parameter(express => "query_$_", { in => 'query' }, $FLAT{$_}, \@ANY) for qw(string strings);
add_body(json => 'application/json', object(%FLAT, nested => $NESTED));
add_body(form => 'application/x-www-form-urlencoded',
    object(%FLAT{qw(string integer number boolean object)}, nested => object(deep => $FLAT{object})));
add_body(multipart => 'multipart/form-data',
    object(%FLAT{qw(string integer boolean object)}, file => $FILE));

my $dir = scratch_dir();
my $document = write_file("$dir/api.json",
    to_json({ openapi => '3.0.3', info => { title => 'T', version => '1' }, paths => \%paths }));
my $port = free_port();
my $node = Sezzlee::Daemon->start(port => $port,
    command => ['node', source_dir() . '/t/validator/server.cjs', $port, $document]);
my $httpd = Sezzlee::Httpd->start(modules => [qw(proxy proxy_http)], config => <<~"CONF");
    AllowEncodedSlashes NoDecode
    ProxyPass /api/ http://127.0.0.1:$port/ nocanon
    <Location /mcp>
        SetHandler sezzlee
        SezzleeOpenAPI $document /api
        SezzleeArgument * v allow=encoded-slash,semicolon
    </Location>
    CONF
my $client = $httpd->client;

for my $case (@cases) {
    my (@sent, @decoded);
    for (1 .. $ROUNDS) {
        push @sent, from_json(to_json(generate($case->{schema}, $case->{alphabet})));
        my $answer = $client->invoke($case->{name}, $sent[-1]);
        push @decoded, $answer->{body} // to_json($answer);
    }
    is_deeply \@decoded, \@sent, $case->{name};
}
is $client->request(POST => $_)->{status}, 400, "the validator of $_ refuses a missing value"
    for qw(/api/exegesis/deep /api/express/query_string);

done_testing;
