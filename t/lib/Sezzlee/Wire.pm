package Sezzlee::Wire;

use v5.36;

use Exporter qw(import);
use List::Util qw(pairmap);

our @EXPORT_OK = qw(format_message header_list read_body read_head);

sub header_list ($headers) {
    return @{$headers} if ref $headers eq 'ARRAY';
    return map { $_ => $headers->{$_} } sort keys %{ $headers // {} };
}

sub format_message ($first_line, $headers, $body) {
    my @lines = pairmap { defined $b ? "$a: $b" : () } @{$headers};
    return join "\r\n", $first_line, @lines, '', $body // '';
}

sub read_head ($socket) {
    my $first_line = readline($socket) // return;
    my %head = (line => $first_line =~ s/\r?\n\z//r, head => $first_line,
        headers => {});
    while (defined(my $line = readline $socket)) {
        $head{head} .= $line;
        my ($name, $value) = $line =~ /\A([^:]+):[ \t]*(.*?)\r?\n\z/s or last;
        $head{headers}{ lc $name } =
            join ', ', $head{headers}{ lc $name } // (), $value;
    }
    return \%head;
}

sub _read_bytes ($socket, $body, $count) {
    my $end = $count + length ${$body};
    while (length ${$body} < $end) {
        $socket->read(${$body}, $end - length ${$body}, length ${$body})
            or return 0;
    }
    return 1;
}

sub _read_chunks ($socket, $body) {
    while (my ($size) = (readline($socket) // '') =~ /\A([[:xdigit:]]+)/) {
        if (!hex $size) {
            1 while (readline($socket) // '') =~ /\S/;
            return 1;
        }
        _read_bytes($socket, $body, hex $size) or last;
        readline $socket;
    }
    return 0;
}

sub read_body ($socket, $headers, $until_close) {
    my ($body, $complete) = ('', 1);
    if (($headers->{'transfer-encoding'} // '') =~ /chunked/i) {
        $complete = _read_chunks($socket, \$body);
    }
    elsif (defined $headers->{'content-length'}) {
        $complete = _read_bytes($socket, \$body, $headers->{'content-length'});
    }
    elsif ($until_close) {
        1 while $socket->read($body, 65_536, length $body);
    }
    return ($body, $complete);
}

1;

__END__

=head1 NAME

Sezzlee::Wire - HTTP/1.1 messages, for Sezzlee::Client and Sezzlee::Backend

=head1 DESCRIPTION

Unlike an HTTP library it sends exactly the bytes that it is given, follows no
redirect and repeats no request, so a test sees what the server did.

=cut
