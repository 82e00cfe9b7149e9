# The paths of the documents on the command line, with random exclusions: by the
# reading of a router that others wrote, no path value reaches another operation,
# and ordinary ones pass. SEZZLEE_ROUNDS and SEZZLEE_SEED make other runs.
use v5.36;

use Sezzlee::Daemon qw(free_port);
use Sezzlee::Httpd ();
use Sezzlee::Util qw(from_json pick read_file scratch_dir source_dir to_json write_file);
use Test::More;

my $ROUNDS = $ENV{SEZZLEE_ROUNDS} // 1500;
srand($ENV{SEZZLEE_SEED} // 11);

my $DIR = scratch_dir();
my @ORDINARY = ('42', 'octo-cat', 'Q3 report', "Zo\x{EB}_7", 'a@b', 'R&D', '550e8400-e29b-41d4');
my $VARIABLE = qr/[{]([^}]+)[}]/;

sub shape ($template) { return lc($template =~ s/$VARIABLE/{}/gr =~ s{/\z}{}r) }

sub operations ($file) {
    my $paths = from_json(read_file($file))->{paths};
    my @operations;
    for my $template (grep { !/[#?]/ } sort keys %{$paths}) {
        push @operations, map { { method => $_, template => $template, name => 'op_' . @operations . $_ } }
            grep { $paths->{$template}{$_} } qw(get put post patch delete);
    }
    return @operations;
}

# What other templates have where this one has its variable, as far as their end.
sub temptations ($before, $method, $operations) {
    my $start = shape("${before}x") =~ s/x\z//r;
    return map { substr($_->{template} =~ s/$VARIABLE/{}/gr, length $start) =~ s/[{][}]/k1/gr }
        grep { $_->{method} eq $method && index($_->{shape}, $start) == 0 } @{$operations};
}

sub disguise ($text) {
    my $value = pick($text, $text =~ s{/.*}{}r, $text =~ s{/.*}{}r =~ s/[.]\w+\z//r);
    return pick($value, $value, uc $value, ucfirst $value, "$value;", "$value;v=1", "$value/", "/$value",
        $value =~ s/(\w)/sprintf '%%%02X', ord $1/er, $value =~ s{/}{%2F}gr);
}

# One variable gets a value that is made to stray.
sub straying_arguments ($operation, $operations) {
    my $template = $operation->{template};
    my %arguments = map { $_ => pick(@ORDINARY) } $template =~ /$VARIABLE/g;
    my $name = pick(sort keys %arguments);
    my $before = substr $template, 0, index $template, "{$name}";
    $arguments{$name} = disguise(pick(temptations($before, $operation->{method}, $operations)));
    return \%arguments;
}

sub start_servers ($operations, @rules) {
    my %paths;
    for my $operation (@{$operations}) {
        $paths{ $operation->{template} }{ $operation->{method} } =
            { 'x-sezzlee' => { toolName => $operation->{name}, tool => $operation->{is_hidden} ? \0 : \1 } };
    }
    my $document = write_file("$DIR/api.json", to_json({ openapi => '3.0.3', paths => \%paths }));
    my $port = free_port();
    my $node = Sezzlee::Daemon->start(port => $port,
        command => ['node', source_dir() . '/t/validator/router.cjs', $port, $document]);
    my $lines = join "\n", @rules;
    return $node, Sezzlee::Httpd->start(modules => [qw(proxy proxy_http)], config => <<~"CONF");
        AllowEncodedSlashes NoDecode
        ProxyPass /api/ http://127.0.0.1:$port/ nocanon
        <Location /mcp>
            SetHandler sezzlee
            SezzleeOpenAPI $document /api
            $lines
        </Location>
        CONF
}

# Excludes an operation in one of two ways, widens one of its values, or neither.
sub curate ($operation) {
    my @variables = $operation->{template} =~ /$VARIABLE/g;
    my $fate = pick(qw(hidden excluded widened plain plain));
    $operation->{shape} = shape($operation->{template});
    $operation->{is_hidden} = $fate eq 'hidden';
    $operation->{is_callable} = @variables && $fate !~ /hidden|excluded/;
    return "SezzleeExclude name=$operation->{name}" if $fate eq 'excluded';
    return if $fate ne 'widened' || !@variables;
    return join ' ', 'SezzleeArgument', $operation->{name}, pick(@variables),
        'allow=' . pick('segments', 'encoded-slash,semicolon', 'semicolon');
}

for my $file (@ARGV) {
    my @operations = operations($file);
    my ($node, $httpd) = start_servers(\@operations, map { curate($_) } @operations);
    my @callable = grep { $_->{is_callable} } @operations;
    my $client = $httpd->client;
    my ($refused, @strays, @lost) = (0);

    for (1 .. $ROUNDS) {
        my $operation = pick(@callable);
        my $arguments = straying_arguments($operation, \@operations);
        my $answer = $client->invoke($operation->{name}, $arguments);
        my $reached = $answer->{body}{template};
        $refused++ if $answer->{error};
        push @strays, "$operation->{template} reached $reached with " . to_json($arguments)
            if $reached && shape($reached) ne $operation->{shape};
    }
    for my $operation (@callable) {
        my %arguments = map { $_ => pick(@ORDINARY) } $operation->{template} =~ /$VARIABLE/g;
        my $answer = $client->invoke($operation->{name}, \%arguments);
        push @lost, "$operation->{template}: " . to_json($answer) if $answer->{error};
    }
    is scalar(@strays), 0, ($file =~ s{.*/}{}r) . ": no value reaches another operation" or diag $strays[0];
    is_deeply \@lost, [], '... and ordinary ones pass in each of ' . @callable . ' tools';
    note "$refused of $ROUNDS made to stray were refused";
}

done_testing;
