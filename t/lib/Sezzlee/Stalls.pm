package Sezzlee::Stalls;

use v5.36;

use IO::Socket::INET ();
use Sezzlee::Backend ();
use Sezzlee::Daemon qw(free_port);
use Sezzlee::Fixtures qw(certificate endpoint test_module);
use Sezzlee::Httpd ();
use Sezzlee::Services qw(php_fpm);
use Sezzlee::Util qw(scratch_dir wait_until write_file);
use Time::HiRes qw(sleep);

my $PHP = '<?php while (!file_exists(__DIR__ . "/../tmp/release")) usleep(20000); echo "late";';
my $TOOLS = <<~'CONF';
    SezzleeTool proxied   GET /api/stall?mark={mark} "A silent backend"
    SezzleeTool balanced  GET /balanced/{name}?mark=balanced "A balancer's member"
    SezzleeTool dripping  GET /api/drip "A response that is too slow"
    SezzleeTool deaf      GET /deaf-{scheme}/a "The same in other protocols"
    SezzleeTool fastcgi   GET /fpm.php "PHP-FPM"
    SezzleeTool cgi       GET /stall.cgi "CGI"
    SezzleeTool tail      GET /tail.cgi "A stream that stays open"
    SezzleeTool mod_php   GET /embedded.php "mod_php"
    SezzleeTool handler   GET /handler "A C handler"
    SezzleeTool quick     GET /{name} "A quick answer"
    SezzleeTool echo      POST /api/echo?mark={mark} "A quick backend"
    CONF

sub new ($class) {
    my $closed = scratch_dir();
    my $backend = Sezzlee::Backend->start(
        '/stall' => sub ($request, $socket) {
            sysread $socket, my $nothing, 1;
            write_file("$closed/$request->{query}", '');
            return;
        },
        '/drip' => sub ($, $socket) {
            local $SIG{PIPE} = 'IGNORE';
            print {$socket} "HTTP/1.1 200 OK\r\nContent-Length: 20000\r\n\r\n";
            sleep 0.05 while print {$socket} 'x' x 10;
            return;
        },
    );
    # These never accept, so nothing is read, and the short queue is soon full.
    my ($deaf, $full) = map {
        IO::Socket::INET->new(LocalAddr => '127.0.0.1:' . free_port(), Listen => $_, ReuseAddr => 1)
            or die "cannot listen: $!\n";
    } 512, 1;
    return bless { backend => $backend, closed => $closed, deaf => $deaf, full => $full, fpm => php_fpm() }, $class;
}

sub backend ($self) { return $self->{backend} }

sub was_let_go ($self, $mark) { return wait_until(sub { -e "$self->{closed}/mark=$mark" }) }

sub site ($self, $mpm, $timeout, $config, %options) {
    my $is_prefork = $mpm eq 'prefork';
    return Sezzlee::Httpd->start(
        %options,
        mpm     => $mpm,
        modules => [qw(proxy proxy_ajp proxy_balancer proxy_fcgi proxy_http proxy_scgi proxy_uwsgi lbmethod_byrequests
            slotmem_shm ssl), test_module('stall'), $is_prefork ? qw(cgi php) : qw(cgid http2),
            @{ $options{modules} // [] }],
        ports  => ['tls'],
        define => { BACKEND => $self->{backend}->url, FPM => $self->{fpm}->port, DEAF => $self->{deaf}->sockport,
            FULL => $self->{full}->sockport, CERT => certificate('localhost')->{cert} },
        expect => [qr/SZ0142|SZ0154|AH0095[79]|AH01030|AH01079|AH01114|AH01906|AH01909/],
        files  => {
            'htdocs/quick'     => 'quick',
            'htdocs/quick.cgi' => "#!/bin/sh\necho; printf quick\n",
            'htdocs/stall.cgi' => "#!/bin/sh\nuntil [ -e ../tmp/release ]; do sleep 0.05; done\necho; echo late\n",
            'htdocs/tail.cgi'  => "#!/bin/sh\necho Content-Type: text/plain; echo; echo started\n"
                . "until [ -e ../tmp/release ]; do sleep 0.05; done\n",
            'htdocs/fpm.php' => $PHP, 'htdocs/embedded.php' => $PHP, 'htdocs/quick.php' => '<?php echo "quick";',
            %{ $options{files} // {} },
        },
        config => endpoint('/mcp', "SezzleeTimeout $timeout", $TOOLS) . endpoint('/patient', 'SezzleeTimeout 600', $TOOLS)
            . <<~'CONF' . $config);
        Protocols h2 h2c http/1.1
        SSLProxyEngine On
        ProxyPass /api/ ${BACKEND}/
        ProxyPass /balanced/ balancer://pool/
        <Proxy balancer://pool>
            BalancerMember ${BACKEND}
            ProxySet failonstatus=500,502,503,504 forcerecovery=Off
        </Proxy>
        ProxyPass /deaf/ http://127.0.0.1:${DEAF}/
        ProxyPass /deaf-full/ http://127.0.0.1:${FULL}/
        ProxyPass /deaf-tls/ https://127.0.0.1:${DEAF}/
        ProxyPass /deaf-ajp/ ajp://127.0.0.1:${DEAF}/
        ProxyPass /deaf-fcgi/ fcgi://127.0.0.1:${DEAF}/ enablereuse=On timeout=600
        ProxyPass /deaf-scgi/ scgi://127.0.0.1:${DEAF}/
        ProxyPass /deaf-uwsgi/ uwsgi://127.0.0.1:${DEAF}/
        Options +ExecCGI
        <Files *.cgi>
            SetHandler cgi-script
        </Files>
        <FilesMatch ^(fpm|quick)[.]php>
            SetHandler proxy:fcgi://127.0.0.1:${FPM}
        </FilesMatch>
        <Files embedded.php>
            SetHandler application/x-httpd-php
        </Files>
        <Location /handler>
            SetHandler stall
        </Location>
        <VirtualHost *:${PORT_tls}>
            SSLEngine on
            SSLCertificateFile ${CERT}
        </VirtualHost>
        CONF
}

1;

__END__

=head1 NAME

Sezzlee::Stalls - a site whose targets do not answer

=head1 METHODS

=over

=item new, backend

Starts the backends, for any number of sites.

=item site($mpm, $timeout, $config, %options)

A L<Sezzlee::Httpd> with the same tools at F</mcp>, under C<$timeout>, and at
F</patient>. Scripts and handlers stay silent until F<tmp/release> exists.

=item was_let_go($mark)

Waits until httpd has closed the connection of the C<proxied> call with this
C<mark>.

=back

=cut
