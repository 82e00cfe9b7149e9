package Sezzlee::Client;

use v5.36;

use Carp qw(croak);
use IO::Select ();
use IO::Socket::INET ();
use List::Util qw(pairmap pairkeys);
use Sezzlee::Util qw(from_json read_file run scratch_dir to_json write_file);
use Sezzlee::Wire qw(format_message header_list read_body read_head);
use Socket qw(IPPROTO_TCP SOL_SOCKET SO_RCVTIMEO TCP_NODELAY);

my $MODERN = '2026-07-28';

sub new ($class, %options) {
    my $self = bless { endpoint => '/mcp', version => $MODERN, timeout => 60,
        %options, socket => undef }, $class;
    $self->{host} //= ($self->{tls} ? 'localhost' : '127.0.0.1') . ":$self->{port}";
    return $self;
}

sub with ($self, %options) { return ref($self)->new(%{$self}, %options) }

sub disconnect ($self) {
    $self->{socket} = undef;
    return;
}

sub connection ($self) {
    # A kept connection that is readable has been closed by the server.
    my $kept = $self->{socket};
    return $kept if $kept && !IO::Select->new($kept)->can_read(0);

    my $socket = IO::Socket::INET->new(PeerAddr => "127.0.0.1:$self->{port}",
        LocalAddr => $self->{from}) or croak "cannot connect to $self->{port}: $!";
    $socket->setsockopt(IPPROTO_TCP, TCP_NODELAY, 1);
    $socket->setsockopt(SOL_SOCKET, SO_RCVTIMEO, pack 'l!l!', $self->{timeout}, 0);
    print {$socket} $self->{preamble} if $self->{preamble};
    if (my $tls = $self->{tls}) {
        require IO::Socket::SSL;
        IO::Socket::SSL->start_SSL($socket,
            SSL_hostname => $self->{host} =~ s/:\d+\z//r,
            SSL_ca_file => $tls->{ca},
            $tls->{cert} ? (SSL_cert_file => $tls->{cert}) : (),
        ) or croak 'TLS handshake failed: ' . IO::Socket::SSL::errstr();
    }
    return $self->{socket} = $socket;
}

sub _read_response ($socket, $has_body) {
    while (my $response = read_head($socket)) {
        ($response->{status}) = $response->{line} =~ /\AHTTP\S+ (\d+)/ or last;
        $response->{status} += 0;
        next if $response->{status} < 200;
        @{$response}{qw(body complete)} =
            $has_body && $response->{status} !~ /204|304/
            ? read_body($socket, $response->{headers}, 1) : ('', 1);
        return $response;
    }
    return { status => 0, headers => {}, body => '', complete => 0 };
}

sub _decode ($response) {
    if (($response->{headers}{'content-type'} // '') =~ /json/) {
        $response->{json} = eval { from_json($response->{body}) };
    }
    return $response;
}

sub raw ($self, $bytes) {
    my $socket = $self->connection;
    print {$socket} $bytes;
    my $response = _read_response($socket, scalar $bytes !~ /\AHEAD /);
    $self->disconnect if !$response->{complete}
        || ($response->{headers}{connection} // '') =~ /close/i;
    return _decode($response);
}

sub _curl ($self, $method, $target, $headers, $body) {
    my $dir = scratch_dir();
    my $tls = $self->{tls} // {};
    my ($failed) = run(
        qw(curl -q --silent --path-as-is --globoff --noproxy * -H Accept: -H User-Agent:),
        $self->{tls} ? '--http2' : '--http2-prior-knowledge',
        '--connect-to', "::127.0.0.1:$self->{port}", '-m', $self->{timeout},
        '-D', write_file("$dir/head", ''), '-o', write_file("$dir/body", ''),
        $method eq 'HEAD' ? '--head' : ('-X', $method),
        $self->{from} ? ('--interface', $self->{from}) : (),
        $tls->{ca} ? ('--cacert', $tls->{ca}) : (),
        $tls->{cert} ? ('--cert', $tls->{cert}) : (),
        (pairmap { ('-H', "$a:" . (defined $b ? " $b" : '')) } @{$headers}),
        defined $body ? ('--data-binary', '@' . write_file("$dir/sent", $body)) : (),
        ($self->{tls} ? 'https' : 'http') . "://$self->{host}$target");
    open my $head, '<:raw', "$dir/head" or croak "cannot read $dir/head: $!";
    my $response = _read_response($head, 0);
    close $head;
    $response->{body} = $method eq 'HEAD' ? '' : read_file("$dir/body");
    $response->{complete} = !$failed;
    return _decode($response);
}

sub request ($self, $method, $target, %options) {
    my $body = exists $options{json} ? to_json($options{json}) : $options{body};
    my @headers = (Host => $self->{host});
    push @headers, 'Content-Length' => length $body if defined $body;
    push @headers, 'Content-Type' => 'application/json' if exists $options{json};
    for my $layer ($options{defaults}, $self->{headers}, $options{headers}) {
        my @layer = header_list($layer);
        my %replaced = map { lc $_ => 1 } pairkeys @layer;
        @headers = ((pairmap { $replaced{ lc $a } ? () : ($a, $b) } @headers), @layer);
    }
    return $self->_curl($method, $target, \@headers, $body) if $self->{http2};
    return $self->raw(format_message("$method $target HTTP/1.1", \@headers, $body));
}

sub get ($self, $target, %options) {
    return $self->request('GET', $target, %options);
}

sub rpc ($self, $method, $params = {}, %options) {
    my %params = %{$params};
    my @defaults = ('Content-Type' => 'application/json',
        Accept => 'application/json, text/event-stream');
    push @defaults, 'MCP-Protocol-Version' => $self->{version}
        if $method ne 'initialize';
    if ($self->{version} eq $MODERN) {
        $params{_meta} //= {
            'io.modelcontextprotocol/protocolVersion' => $MODERN,
            'io.modelcontextprotocol/clientCapabilities' => {},
        };
        push @defaults, 'Mcp-Method' => $method, 'Mcp-Name' => $params{name};
    }
    my $body = _encode({ jsonrpc => '2.0', id => 1, method => $method,
        params => \%params });
    return $self->request('POST', $self->{endpoint}, %options,
        defaults => \@defaults, body => $body);
}

# Like to_json, but a reference to a string stands for itself.
sub _encode ($value) {
    return ${$value} if ref $value eq 'SCALAR' && ${$value} !~ /\A[01]\z/;
    return to_json($value) if ref $value ne 'HASH';
    my @members = map { to_json("$_") . ':' . _encode($value->{$_}) }
        sort keys %{$value};
    return '{' . join(',', @members) . '}';
}

sub call ($self, $name, $arguments = {}, %options) {
    my $http = $self->rpc('tools/call',
        { name => $name, arguments => $arguments }, %options);
    my $result = ($http->{json} // {})->{result}
        or croak "$name got no result: $http->{status} $http->{body}";
    utf8::encode(my $text = $result->{content}[0]{text});
    return { answer => from_json($text), text => $text, http => $http,
        is_error => $result->{isError} ? 1 : 0, content => $result->{content} };
}

sub search ($self, $query = '', %arguments) {
    return $self->call(search_tools => { query => $query, %arguments })->{answer};
}

sub load ($self, $name) {
    return $self->call(load_tool => { name => $name })->{answer};
}

sub invoke ($self, $name, $arguments = {}, %options) {
    return $self->call(invoke_tool => { name => $name, arguments => $arguments },
        %options)->{answer};
}

sub visible ($self) {
    return { map { $_->{name} => $_->{authUncertain} ? 'unknown' : 'allow' }
        @{ $self->search('', limit => 50)->{results} } };
}

1;

__END__

=head1 NAME

Sezzlee::Client - an HTTP and MCP client on one keep-alive connection

=head1 SYNOPSIS

    my $alice = $httpd->client(headers => { basic_auth('alice') });

    $alice->search('orders', limit => 5)->{total};
    $alice->load('get_order')->{inputSchema};
    $alice->invoke(get_order => { id => 7 })->{status};
    $alice->invoke(pay => \'{"amount":19.990}');        # JSON text as it is
    $alice->call(search_tools => { query => 'x' })->{text};
    $alice->with(version => '2025-06-18')->rpc('tools/list')->{json}{result};
    $alice->request(POST => '/api/orders', json => { n => 1 })->{status};

=head1 OPTIONS

For C<new>, C<with> (a copy on a new connection) and C<< $httpd->client >>.

    port       on 127.0.0.1
    endpoint   /mcp
    version    2026-07-28, or a 2025 revision
    headers    sent with every request
    host       the Host header and TLS server name
    from       the source address, such as 127.0.0.2
    tls        { ca => $file, cert => $file_with_key }
    http2      true: each request goes through curl, over HTTP/2
    preamble   bytes that open each connection, such as a PROXY line
    timeout    seconds of silence (60)

=head1 METHODS

=over

=item request($method, $target, headers => ..., body => $bytes | json => $value), get($target, ...), raw($bytes)

Return C<{status, headers, head, body, json, complete}>. Header names are lower
case; status is 0 when no answer came. Request headers are a hash or a list of
pairs, and an undefined value removes a default one.

=item rpc($method, \%params, headers => ...)

One JSON-RPC request with the headers and C<_meta> of the client's version.
Returns as C<request> does.

=item call($tool, \%arguments, headers => ...)

C<tools/call>. Returns C<{answer, text, is_error, content, http}>: C<text> is
the first block's bytes and C<answer> their decoding. Dies without a result.

=item search($query, %arguments), load($name), invoke($name, \%arguments, headers => ...)

The C<answer> of each meta-tool.

=item visible

The first 50 tools, as C<< {name => 'allow' | 'unknown'} >>.

=item connection, disconnect

The socket, for a test that sends half a request or hangs up.

=back

=cut
