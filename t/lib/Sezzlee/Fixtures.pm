package Sezzlee::Fixtures;

use v5.36;

use Carp qw(croak);
use Digest::SHA qw(hmac_sha256 sha1);
use Exporter qw(import);
use MIME::Base64 qw(encode_base64 encode_base64url);
use Sezzlee::Util qw(
    apxs httpd_is_at_least read_file run_or_die scratch_dir source_dir to_json
    write_file
);

our @EXPORT_OK = qw(
    basic_auth bearer certificate endpoint htpasswd jwt key_pair openapi shipped
    test_module tls_host tool_call verified_client
);

sub _dir () { return state $dir = scratch_dir() }

sub htpasswd (@users) {
    return join '', map {
        my ($name, $password) = split /:/, $_, 2;
        "$name:{SHA}" . encode_base64(sha1($password // "$name-password"));
    } @users;
}

sub basic_auth ($name, $password = "$name-password") {
    return Authorization => 'Basic ' . encode_base64("$name:$password", '');
}

sub key_pair ($name = 'issuer') {
    my ($cert, $private) = map { _dir() . "/$name.rsa.$_" } qw(crt key);
    run_or_die(qw(openssl req -x509 -nodes -days 2 -newkey rsa:2048),
        '-subj', "/CN=$name", '-keyout', $private, '-out', $cert) if !-e $cert;
    my ($modulus) = run_or_die(qw(openssl x509 -noout -modulus -in), $cert) =~ /^Modulus=(\w+)/m;
    my $jwk = to_json({ kty => 'RSA', e => 'AQAB', n => encode_base64url(pack 'H*', $modulus) });
    return { cert => $cert, jwk => "'$jwk'", private => $private };
}

sub _rsa_sha256 ($text, $key) {
    my ($in, $out) = map { _dir() . "/$$.$_" } qw(signed signature);
    write_file($in, $text);
    run_or_die(qw(openssl dgst -sha256 -sign), $key->{private}, '-out', $out, $in);
    return read_file($out);
}

sub jwt ($key, %claims) {
    my ($algorithm, $sign) = ref $key ? (RS256 => \&_rsa_sha256) : (HS256 => \&hmac_sha256);
    my $signed = join '.', map { encode_base64url(to_json($_)) }
        { alg => $algorithm, typ => 'JWT' },
        { iat => time, exp => time + 3600, %claims };
    return "$signed." . encode_base64url($sign->($signed, $key));
}

sub bearer ($key, %claims) {
    return Authorization => 'Bearer ' . jwt($key, %claims);
}

sub _issue ($name, @options) {
    my $base = _dir() . "/$name";
    return $base if -e "$base.pem";
    run_or_die(qw(openssl req -x509 -nodes -days 2 -newkey ec),
        qw(-pkeyopt ec_paramgen_curve:P-256), '-subj', "/CN=$name",
        '-keyout', "$base.key", '-out', "$base.crt", @options);
    write_file("$base.pem", read_file("$base.crt") . read_file("$base.key"));
    return $base;
}

sub certificate ($name = undef, $authority = 'test-ca') {
    my $ca = _issue($authority);
    return { ca => "$ca.crt" } if !defined $name;
    my $base = _issue($name, '-CA', "$ca.crt", '-CAkey', "$ca.key",
        '-addext', 'basicConstraints=critical,CA:FALSE',
        '-addext', "subjectAltName=DNS:$name,IP:127.0.0.1");
    return { ca => "$ca.crt", cert => "$base.pem" };
}

sub verified_client () {
    return httpd_is_at_least('2.4.72')
        ? 'ssl-verify-client' : "expr %{SSL_CLIENT_VERIFY} == 'SUCCESS'";
}

sub test_module ($name) {
    my $module = _dir() . "/mod_$name.so";
    return $module if -e $module;
    run_or_die(split(' ', apxs('CC') . ' ' . apxs('EXTRA_CPPFLAGS')),
        qw(-shared -fPIC -g -O1 -Wall -Werror),
        (map { '-I' . apxs($_) } qw(INCLUDEDIR APR_INCLUDEDIR APU_INCLUDEDIR)),
        source_dir() . "/t/modules/mod_$name.c", '-o', $module);
    return $module;
}

sub endpoint ($path, @lines) {
    return join "\n", "<Location $path>", 'SetHandler sezzlee', @lines, "</Location>\n";
}

sub tls_host (@lines) {
    my $server = certificate('localhost');
    return join "\n", '<VirtualHost *:${PORT_tls}>', 'SSLEngine On',
        "SSLCertificateFile $server->{cert}", "SSLCACertificateFile $server->{ca}",
        @lines, "</VirtualHost>\n";
}

sub openapi (%paths) {
    return { openapi => '3.1.0', info => { title => 'API', version => '1' }, paths => \%paths };
}

sub tool_call ($id, $name, %arguments) {
    return { jsonrpc => '2.0', id => $id, method => 'tools/call',
        params => { name => $name, arguments => \%arguments } };
}

sub shipped ($name, %replacement) {
    my $text = read_file(source_dir() . "/conf/$name");
    for my $example (sort { length $b <=> length $a } keys %replacement) {
        $text =~ s/\Q$example\E/$replacement{$example}/g
            or croak "conf/$name does not mention $example";
    }
    my ($modules) = $text =~ /^# Modules: (.*)/m;
    return (modules => [split ' ', $modules // ''], config => $text);
}

1;

__END__

=head1 NAME

Sezzlee::Fixtures - credentials, configuration, messages and test modules

=head1 FUNCTIONS

=over

=item htpasswd('alice', 'bob:secret'), basic_auth($name, $password)

The text of a user file, and a header pair for it. The default password is
C<NAME-password>.

=item jwt($key, %claims), bearer($key, %claims)

A token that is good for an hour, and a header pair with one. C<$key> is a
secret for HS256, or a C<key_pair> for RS256.

=item key_pair($name = 'issuer')

An RSA key, with C<cert> for C<OIDCOAuthVerifyCertFiles> and a quoted C<jwk> for
C<OAuth2TokenVerify jwk>. Use it wherever mod_auth_openidc checks the token: in
Debian 13's version, C<OIDCOAuthVerifySharedKeys> loses its keys and may crash.

=item certificate($name, $authority = 'test-ca')

C<{ca, cert}>: the authority's certificate file, and one file with the key and
certificate of C<$name>, for C<SSLCertificateFile> or a client's C<tls> option.
With no name, only C<ca>.

=item verified_client()

What follows C<Require> to ask for a valid client certificate. Before httpd
2.4.72, C<ssl-verify-client> sees none on a call or over HTTP/2.

=item endpoint($path, @lines), openapi(%paths), tool_call($id, $name, %arguments)

The C<Location> section of an MCP endpoint, an OpenAPI 3.1 document, and a
JSON-RPC request for a test that posts its own.

=item tls_host(@lines)

A virtual host on the port C<tls>, with a certificate for localhost.

=item shipped('recipes/jwt-scopes.conf', $example => $replacement, ...)

The C<modules> and C<config> options of L<Sezzlee::Httpd> for a file in
F<conf>, with a test's own addresses and paths in place of the examples.

=item test_module($name)

Compiles F<t/modules/mod_NAME.c>, which defines C<NAME_module>, and returns a
path for the C<modules> of L<Sezzlee::Httpd>.

=back

=cut
