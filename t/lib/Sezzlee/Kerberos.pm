package Sezzlee::Kerberos;

use v5.36;

use parent qw(Sezzlee::Daemon);

use Sezzlee::Util qw(find_program run_or_die scratch_dir write_file);

sub start ($class, @users) {
    my ($port, $dir) = (Sezzlee::Daemon::free_port(), scratch_dir());
    my $config = write_file("$dir/krb5.conf", <<~"CONF");
        [libdefaults]
            default_realm = EXAMPLE.TEST
            dns_lookup_kdc = false
            dns_lookup_realm = false
            dns_canonicalize_hostname = false
            qualify_shortname = ""
            rdns = false
            udp_preference_limit = 1
        [realms]
            EXAMPLE.TEST = {
                kdc = 127.0.0.1:$port
                kdc_listen = ""
                kdc_tcp_listen = 127.0.0.1:$port
                database_name = $dir/principals
                key_stash_file = $dir/stash
            }
        [logging]
            default = STDERR
        CONF
    my @env = ('env', "KRB5_CONFIG=$config", "KRB5_KDC_PROFILE=$config");
    run_or_die(@env, find_program('kdb5_util'), qw(create -s -P master));
    for my $name ('HTTP/localhost', @users) {
        my $keytab = "$dir/" . ($name =~ s{/.*}{}r) . '.keytab';
        run_or_die(@env, find_program('kadmin.local'), '-q', $_)
            for "addprinc -randkey $name", "ktadd -k $keytab $name";
        chmod 0644, $keytab;
    }
    my $self = $class->SUPER::start(port => $port, dir => $dir,
        command => [@env, find_program('krb5kdc'), '-n']);
    run_or_die($self->as($_), 'kinit', '-k', '-t', "$dir/$_.keytab", $_) for @users;
    return $self;
}

sub config ($self) { return "$self->{dir}/krb5.conf" }

sub keytab ($self) { return "$self->{dir}/HTTP.keytab" }

sub as ($self, $user) {
    return 'env', 'KRB5_CONFIG=' . $self->config, "KRB5CCNAME=FILE:$self->{dir}/$user.tickets";
}

1;

__END__

=head1 NAME

Sezzlee::Kerberos - a private KDC for the realm EXAMPLE.TEST

=head1 METHODS

=over

=item start(@users)

A L<Sezzlee::Daemon> that knows C<HTTP/localhost>. Each user has a ticket.

=item config, keytab

The files for httpd's C<KRB5_CONFIG> and C<GssapiCredStore>.

=item as($user)

The start of a command line that runs a program with that user's ticket.

=back

=cut
