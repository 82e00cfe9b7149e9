package Bench::Tasks::Agent;

# One conversation. It keeps all that an agent would write and read, and uses no
# name that an earlier answer has not shown: it pays for a load_tool first, and
# dies if that does not show the name either.

use v5.36;

use Carp qw(croak);
use List::Util qw(all first);
use Sezzlee::Util qw(to_json);

sub new ($class, $client) {
    my $tools = $client->rpc('tools/list')->{json}{result}{tools};
    return bless { client => $client, trips => [], about => {}, tools => to_json($tools),
        has_scripts => scalar grep { $_->{name} eq 'run_script' } @{$tools} }, $class;
}

sub has_scripts ($self) { return $self->{has_scripts} }

sub tools ($self) { return $self->{tools} }

# Each is { tool, asked, answered }.
sub trips ($self) { return @{ $self->{trips} } }

sub _trip ($self, $tool, %arguments) {
    my $result = $self->{client}->call($tool, \%arguments);
    push @{ $self->{trips} },
        { tool => $tool, asked => $tool . to_json(\%arguments), answered => $result->{text} };
    return $result->{answer};
}

sub _shows ($text, @names) { return all { $text =~ /\b\Q$_\E\b/ } @names }

sub _has_seen ($self, @names) { return _shows(join(' ', map { $_->{answered} } $self->trips), @names) }

# A search shows no field of a response.
sub _knows_fields ($self, @names) {
    return _shows(join(' ', map { $_->{answered} =~ s/\A.*(?="returns")//sr }
        grep { $_->{tool} ne 'search_tools' } $self->trips), @names);
}

# Tries the queries in turn, until an answer has named the operation.
sub find ($self, $name, @queries) {
    while (!$self->_has_seen($name)) {
        my $query = shift @queries // croak "no search has shown $name";
        $self->{about}{ $_->{name} } .= to_json($_) for @{ $self->_trip(search_tools => query => $query)->{results} };
    }
    return;
}

# `$words` must have been said of this operation, and `$fields` of any response.
sub learn ($self, $name, $words, $fields = []) {
    my @fields = map { split /[.]/ } @{$fields};
    my $knows = sub { _shows($self->{about}{$name} // '', $name, @{$words}) && $self->_knows_fields(@fields) };
    croak "no answer has named $name" if !$self->_has_seen($name);
    $self->{about}{$name} .= to_json($self->_trip(load_tool => name => $name)) if !$knows->();
    croak "$name does not show all of: @{$words} @fields" if !$knows->();
    return;
}

sub invoke ($self, $name, $arguments, @select) {
    $self->learn($name, [keys %{$arguments}], \@select);
    return $self->_trip(invoke_tool => name => $name, %{$arguments} ? (arguments => $arguments) : (),
        @select ? (select => \@select) : ());
}

# The body of a call that must work.
sub fetch ($self, $name, $arguments, @fields) {
    my $answer = $self->invoke($name, $arguments, @fields);
    croak "$name: " . to_json($answer) if $answer->{error} || $answer->{stored} || $answer->{unmatched};
    return $answer->{body};
}

# Every page of a list, until the count in its header is reached.
sub fetch_all ($self, $name, $arguments, @fields) {
    my ($total, @items) = (1);
    for (my $page = 1; @items < $total; $page++) {    ## no critic (ProhibitCStyleForLoops)
        my $answer = $self->invoke($name, { %{$arguments}, page => $page, limit => 50 }, @fields);
        my $header = first { lc eq 'x-total-count' } keys %{ $answer->{headers} };
        $total = $answer->{headers}{ $header // croak "$name gave no count" };
        push @items, @{ $answer->{body} };
    }
    return @items;
}

# `%uses` has the arguments and the fields of each operation that it calls.
sub script ($self, $code, %uses) {
    $self->learn($_, @{ $uses{$_} }) for sort keys %uses;
    my $answer = $self->_trip(run_script => code => $code);
    croak 'run_script: ' . to_json($answer) if $answer->{error};
    return $answer->{value};
}

1;
