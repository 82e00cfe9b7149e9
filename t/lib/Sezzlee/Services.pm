package Sezzlee::Services;

use v5.36;

use Exporter qw(import);
use Sezzlee::Daemon qw(free_port);
use Sezzlee::Util qw(find_program run_or_die scratch_dir write_file);

our @EXPORT_OK = qw(php_fpm redis slapd);

sub redis (@options) {
    my ($port, $dir) = (free_port(), scratch_dir());
    return Sezzlee::Daemon->start(port => $port, dir => $dir, command => [
        find_program('redis-server'), '--bind', '127.0.0.1', '--port', $port,
        '--dir', "$dir", '--save', '', @options]);
}

sub php_fpm () {
    my ($port, $dir) = (free_port(), scratch_dir());
    my $user = $> == 0 ? "user = 65534\ngroup = 65534" : '';
    my $config = write_file("$dir/php-fpm.conf", <<~"CONF");
        error_log = $dir/output
        [test]
        listen = 127.0.0.1:$port
        pm = static
        pm.max_children = 4
        $user
        CONF
    return Sezzlee::Daemon->start(port => $port, dir => $dir, command => [
        find_program('php-fpm', 'php-fpm[0-9]*'), '-n', '-F', '-y', $config]);
}

sub slapd ($ldif) {
    my ($port, $dir) = (free_port(), scratch_dir());
    my $config = write_file("$dir/slapd.conf", <<~"CONF");
        include /etc/ldap/schema/core.schema
        include /etc/ldap/schema/cosine.schema
        include /etc/ldap/schema/inetorgperson.schema
        modulepath /usr/lib/ldap
        moduleload back_mdb
        database mdb
        suffix dc=example,dc=org
        directory $dir
        CONF
    my $entries = write_file("$dir/entries.ldif", <<~"LDIF" . $ldif);
        dn: dc=example,dc=org
        objectClass: dcObject
        objectClass: organization
        o: Example

        LDIF
    run_or_die(find_program('slapadd'), '-f', $config, '-l', $entries);
    return Sezzlee::Daemon->start(port => $port, dir => $dir, command => [
        find_program('slapd'), '-f', $config, '-d', 'stats',
        '-h', "ldap://127.0.0.1:$port/"]);
}

1;

__END__

=head1 NAME

Sezzlee::Services - private copies of the servers that httpd talks to

=head1 FUNCTIONS

Each returns a L<Sezzlee::Daemon> that listens on 127.0.0.1 at C<< ->port >>.

=over

=item redis(@options)

=item php_fpm

=item slapd($ldif)

A directory with the given entries under C<dc=example,dc=org>, which anyone may
read. Its C<output> has a line for each operation.

=back

=cut
