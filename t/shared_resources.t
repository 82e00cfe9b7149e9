# An endpoint's request and its call must not each wait for one of a few.
use v5.36;

use Sezzlee::Fixtures qw(basic_auth endpoint htpasswd);
use Sezzlee::Httpd ();
use Sezzlee::Load qw(in_parallel outcome tally);
use Sezzlee::Util qw(run_or_die scratch_dir);
use Test::More;

my $TOOL = 'SezzleeTool file GET /api/a "A file"';

sub concurrent_calls ($httpd) {
    return tally(in_parallel(8, sub ($) {
        my $client = $httpd->client(headers => { basic_auth('alice'), Cookie => 'session=s' }, timeout => 20);
        return map { outcome($client->invoke('file')) } 1 .. 3;
    }));
}

my $dir = scratch_dir();
chmod 0777, "$dir";
my (undef, $hash) = split /[:\n]/, htpasswd('alice');
run_or_die('sqlite3', "$dir/site.db", <<~"SQL");
    create table users (name, password, role); insert into users values ('alice', '$hash', 'staff');
    create table sessions (key, value); insert into sessions values ('s', 'a=1');
    SQL

my $LOGIN = <<~'CONF';
    AuthType Basic
    AuthName site
    AuthBasicProvider dbd
    Require valid-user
    CONF
my %uses = (
    'AuthBasicProvider dbd' => <<~"CONF",
        <Location />
            $LOGIN
            AuthDBDUserPWQuery "select password from users where name = %s"
        </Location>
        <Location /api>
            AuthDBDUserPWQuery "select password from users where role = 'staff' and name = %s"
        </Location>
        CONF
    'dbd-group' => <<~"CONF",
        <Location />
            $LOGIN
            AuthDBDUserPWQuery "select password from users where name = %s"
        </Location>
        <Location /api>
            AuthzDBDQuery "select role from users where name = %s"
            Require dbd-group staff
        </Location>
        CONF
    'RewriteMap dbd:' => <<~'CONF',
        RewriteEngine On
        RewriteMap role "dbd:select role from users where name = %s"
        RewriteCond ${role:alice} !=staff
        RewriteRule ^ - [F]
        CONF
    mod_session_dbd => <<~'CONF',
        DBDPrepareSQL "select value from sessions where key = %s and 0 <= %lld" selectsession
        <Location />
            Session On
            SessionEnv On
            SessionDBDCookieName session path=/
        </Location>
        CONF
);
for my $name (sort keys %uses) {
    my $httpd = Sezzlee::Httpd->start(
        modules => [qw(auth_basic dbd authn_dbd authz_dbd rewrite session session_dbd)],
        files   => { 'htdocs/api/a' => 'a' },
        config  => endpoint('/mcp', 'SezzleeTimeout 10', $TOOL) . <<~"CONF" . $uses{$name});
        DBDriver sqlite3
        DBDParams $dir/site.db
        DBDMin 1
        DBDKeep 1
        DBDMax 1
        CONF
    is_deeply concurrent_calls($httpd), { ok => 24 }, "$name, with one connection";
    is $httpd->client(headers => { basic_auth('alice') }, timeout => 20)->search('file')->{total}, 1, '... and a search';
}

for my $lines (['QS_ClientSerialize', 'QS_Serialize'], ['QS_SrvSerialize on', 'QS_SrvSerialize']) {
    my ($directive, $variable) = @{$lines};
    for my $place (qw(first last)) {
        my $httpd = Sezzlee::Httpd->start(
            sezzlee => $place,
            modules => [qw(qos setenvif unique_id)],
            files   => { 'htdocs/api/a' => 'a' },
            # Debian's mod_qos is not linked with the PCRE that it calls.
            env     => { LD_PRELOAD => join ' ', $ENV{SEZZLEE_PRELOAD} // (), 'libpcre.so.3' },
            expect  => [qr/mod_qos\(00[79]\)/],
            config  => endpoint('/mcp', 'SezzleeTimeout 10', $TOOL)
                . "$directive\n<Location />\nSetEnvIf Request_URI . $variable\n</Location>\n");
        is $httpd->client->invoke('file')->{body}, 'a', "$directive, with this module loaded $place";
        is $httpd->client->get('/api/a')->{body}, 'a', '... and the next request has its turn';
    }
}

done_testing;
