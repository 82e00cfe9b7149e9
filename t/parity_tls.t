# A call has the caller's TLS state and virtual host.
use v5.36;

use Sezzlee::Fixtures qw(certificate verified_client);
use Sezzlee::Parity qw(compare_site each_mpm);
use Test::More;

my @pages = qw(require-ssl ssl https user cn verified renegotiate host);
my %site = (
    modules => [qw(ssl rewrite)],
    ports => [qw(tls tls12 strict)],
    define => { CA => certificate()->{ca}, VERIFIED => verified_client(),
        map { uc $_ => certificate("$_.test")->{cert} } qw(first second) },
    files => { (map { ("htdocs/$_" => "this is $_") } @pages),
        'second/host' => 'the second host' },
    expect => [qr/AH0163[01]|AH02227|\[ssl:error\]/],
    config => <<~'CONF');
    <Location /mcp>
        SetHandler sezzlee
        SezzleeOpenAPI parity.json
    </Location>

    SSLCACertificateFile ${CA}
    SSLCertificateFile ${FIRST}
    <VirtualHost *:${PORT_tls}>
        ServerName first.test
        SSLEngine on
        SSLVerifyClient optional
        SSLUserName SSL_CLIENT_S_DN_CN
    </VirtualHost>
    <VirtualHost *:${PORT_tls}>
        ServerName second.test
        DocumentRoot ${ROOT}/second
        SSLEngine on
        SSLCertificateFile ${SECOND}
    </VirtualHost>
    <VirtualHost *:${PORT_tls12}>
        ServerName first.test
        SSLEngine on
        SSLProtocol TLSv1.2
    </VirtualHost>
    <VirtualHost *:${PORT_strict}>
        ServerName first.test
        SSLEngine on
        SSLVerifyClient require
    </VirtualHost>
    <VirtualHost *:${PORT}>
        ServerName first.test
    </VirtualHost>
    <VirtualHost *:${PORT}>
        ServerName second.test
        DocumentRoot ${ROOT}/second
    </VirtualHost>

    <Location /require-ssl>
        SSLRequireSSL
    </Location>
    <Location /ssl>
        Require ssl
    </Location>
    <Location /https>
        Require expr "%{HTTPS} == 'on' && %{REQUEST_SCHEME} == 'https'"
    </Location>
    <Location /user>
        Require expr "%{REMOTE_USER} == 'alice'"
    </Location>
    <Location /cn>
        Require expr "%{SSL_CLIENT_S_DN_CN} == 'alice'"
    </Location>
    <Location /verified>
        Require ${VERIFIED}
    </Location>
    <Location /renegotiate>
        SSLVerifyClient require
    </Location>
    CONF

sub tls ($user = undef, %options) {
    return client => { port => 'tls', host => 'first.test', tls => certificate($user), %options };
}

my @cases = (
    (map { (
        { name => "/$_ over TLS", request => "GET /$_", tls(), status => 200 },
        { name => "/$_ without TLS", request => "GET /$_", status => 403 },
    ) } qw(require-ssl ssl https)),
    (map { (
        { name => "/$_ with a certificate", request => "GET /$_", tls('alice'), status => 200 },
        { name => "/$_ without one", request => "GET /$_", tls(), status => 403 },
    ) } qw(cn verified)),
    { name => 'SSLUserName', request => 'GET /user', tls('alice'), status => 200 },
    { name => "another's certificate", request => 'GET /cn', tls('bob'), status => 403 },
    { name => 'the first host by SNI', request => 'GET /host', tls(),
        status => 200, like => qr/this is host/ },
    { name => 'the second host by SNI', request => 'GET /host',
        tls(undef, host => 'second.test'), status => 200, like => qr/second/ },
    { name => 'the second host by name', request => 'GET /host',
        client => { host => 'second.test' }, status => 200, like => qr/second/ },

    # A call cannot renegotiate, and fails closed.
    { name => 'SSLVerifyClient on the target, with a certificate', request => 'GET /renegotiate',
        tls(alice => port => 'tls12'), status => 200, call_status => 403 },
    { name => 'SSLVerifyClient on the target, without one', request => 'GET /renegotiate',
        tls(undef, port => 'tls12'), status => 0, call_status => 403 },
    { name => 'SSLVerifyClient on the whole host', request => 'GET /renegotiate',
        tls(alice => port => 'strict'), status => 200 },
);

each_mpm sub ($mpm) { compare_site($mpm, \%site, @cases) };

done_testing;
