package Sezzlee::Lua;

use v5.36;

use Exporter qw(import);
use Sezzlee::Httpd ();

our @EXPORT_OK = qw(runs_lua_blocks);

sub runs_lua_blocks () {
    my $httpd = Sezzlee::Httpd->start(sezzlee => 'none', modules => ['lua'],
        expect => [qr/AH01482|AH01477/], config => <<~'CONF');
        <LuaHookAccessChecker check>
        function check(r) return 410 end
        </LuaHookAccessChecker>
        CONF
    return $httpd->client->get('/')->{status} == 410;
}

1;

__END__

=head1 NAME

Sezzlee::Lua - what this httpd's mod_lua can do

=head1 FUNCTIONS

=over

=item runs_lua_blocks()

Whether a hook that is written in the configuration runs, on a server without
mod_sezzlee. Debian 13's mod_lua cannot load one, and answers 500.

=back

=cut
