package Sezzlee::Backend;

use v5.36;

use parent qw(Sezzlee::Daemon);

use IO::Socket::INET ();
use POSIX ();
use Sezzlee::Util qw(from_json read_file to_json);
use Sezzlee::Wire qw(format_message header_list read_body read_head);
use Socket qw(IPPROTO_TCP TCP_NODELAY);

sub start ($class, %routes) {
    my $port = Sezzlee::Daemon::free_port();
    my $dir = Sezzlee::Util::scratch_dir();
    return $class->SUPER::start(port => $port, dir => $dir,
        code => sub { _listen($port, \%routes, "$dir/requests") });
}

sub url ($self, $path = '') { return "http://127.0.0.1:$self->{port}$path" }

sub requests ($self) {
    my $log = "$self->{dir}/requests";
    # A last line without its end is still being written.
    my @lines = -e $log ? read_file($log) =~ /(.*)\n/g : ();
    return map { from_json($_) } @lines;
}

sub _listen ($port, $routes, $log) {
    local $SIG{CHLD} = 'IGNORE';
    my $listener = IO::Socket::INET->new(LocalAddr => "127.0.0.1:$port",
        Listen => 512, ReuseAddr => 1) or die "cannot listen: $!\n";
    while (my $socket = $listener->accept) {
        next if fork;
        close $listener;
        $socket->setsockopt(IPPROTO_TCP, TCP_NODELAY, 1);
        eval { 1 while _serve($socket, $routes, $log); 1 } or print {*STDERR} $@;
        POSIX::_exit(0);
    }
    return;
}

sub _read_request ($socket) {
    my $head = read_head($socket) or return;
    my ($method, $target) = split / /, $head->{line};
    my ($path, $query) = split /[?]/, $target, 2;
    print {$socket} "HTTP/1.1 100 Continue\r\n\r\n" if $head->{headers}{expect};
    my ($body) = read_body($socket, $head->{headers}, 0);
    return { method => $method, target => $target, path => $path,
        query => $query, headers => $head->{headers}, body => $body };
}

sub _serve ($socket, $routes, $log) {
    my $request = _read_request($socket) or return 0;
    open my $file, '>>:raw', $log or die "cannot write $log: $!\n";
    syswrite $file, to_json({ %{$request}, connection => $$ }) . "\n";
    close $file;

    my $route = $routes->{ $request->{path} } // $routes->{'*'}
        // [200, {}, $request];
    my $answer = ref $route eq 'CODE' ? $route->($request, $socket) : $route;
    return 0 if ref $answer ne 'ARRAY';
    my ($status, $headers, $body) = @{$answer};
    my @headers = header_list($headers);
    if (ref $body) {
        $body = to_json($body);
        push @headers, 'Content-Type' => 'application/json'
            if !grep { lc eq 'content-type' } @headers;
    }
    push @headers, 'Content-Length' => length($body // '');
    return print {$socket} format_message("HTTP/1.1 $status Answer", \@headers,
        $request->{method} eq 'HEAD' ? '' : $body);
}

1;

__END__

=head1 NAME

Sezzlee::Backend - a scriptable HTTP server on loopback

=head1 SYNOPSIS

    my $backend = Sezzlee::Backend->start(
        '/fixed' => [404, { 'Content-Type' => 'text/plain' }, 'gone'],
        '/json'  => sub ($request, $) { [201, {}, { got => $request->{body} }] },
        '/cut'   => sub ($, $socket) { print {$socket} "HTTP/1.1 2"; return },
    );
    my $line = 'ProxyPass /api/ ' . $backend->url('/');
    my @seen = $backend->requests;

=head1 DESCRIPTION

A L<Sezzlee::Daemon> with one process for each keep-alive connection. A route,
chosen by exact path or else C<*>, is C<[status, headers, body]> or a function
that returns one. A body that is a reference is sent as JSON. A function that
returns nothing closes the connection.

Any other path is answered with the request as JSON: C<method>, C<target>,
C<path>, C<query>, C<headers> (lower-case names) and C<body>, one character for
each byte. C<requests> lists the same for every request so far, with a
C<connection> number.

=cut
