# A call meets the access rules that a direct request meets.
use v5.36;

use Sezzlee::Fixtures qw(basic_auth htpasswd);
use Sezzlee::Parity qw(compare_site each_mpm);
use Test::More;

my %page = map { ("htdocs/$_" => "this is $_") }
    qw(a.txt basic.txt other.txt ip.txt mcp-env.txt),
    map { ("$_/env.txt", "$_/not-env.txt") } qw(server directory);

sub as ($name) { return headers => { basic_auth($name) } }

# The endpoint has no section of its own here but for its handler, so it is
# under the same <Limit> sections as the targets, with another method.
my %limits = (
    modules => [qw(auth_basic authn_file)],
    files => { %page, users => htpasswd(qw(alice bob)) },
    expect => [qr/AH01631/],
    config => <<~'CONF');
    <Location />
        AuthType Basic
        AuthName site
        AuthUserFile users
        <Limit GET>
            Require user alice
        </Limit>
        <LimitExcept GET POST>
            Require user alice
        </LimitExcept>
    </Location>
    <Location /mcp>
        SetHandler sezzlee
        SezzleeOpenAPI parity.json
    </Location>
    <Location /own/mcp>
        SetHandler sezzlee
        SezzleeOpenAPI parity.json
        Require valid-user
    </Location>
    CONF

my @limit_cases = map {
    my @at = (client => { endpoint => $_ });
    (
        { name => "<Limit> admits, $_", request => 'GET /a.txt', as('alice'), @at, status => 200 },
        { name => "<Limit> refuses, $_", request => 'GET /a.txt', as('bob'), @at, status => 401 },
        { name => "<LimitExcept> admits, $_", request => 'DELETE /a.txt', as('alice'), @at, status => 405 },
        { name => "<LimitExcept> refuses, $_", request => 'DELETE /a.txt', as('bob'), @at, status => 401 },
    );
} qw(/mcp /own/mcp);

my %rules = (
    modules => [qw(auth_basic authn_file env remoteip setenvif)],
    ports => [qw(forwarded haproxy)],
    files => { %page, users => htpasswd(qw(alice bob)), others => htpasswd('carol') },
    expect => [qr/AH0163[01]|AH0161[78]/],
    config => <<~'CONF');
    <Location /mcp>
        SetHandler sezzlee
        SezzleeOpenAPI parity.json
    </Location>

    <Location /basic.txt>
        AuthType Basic
        AuthName site
        AuthUserFile users
        Require user alice
    </Location>
    <Location /other.txt>
        AuthType Basic
        AuthName site
        AuthUserFile others
        Require valid-user
    </Location>

    <Location /ip.txt>
        Require ip 127.0.0.2 192.0.2.1
    </Location>
    <VirtualHost *:${PORT_forwarded}>
        RemoteIPHeader X-Forwarded-For
        RemoteIPInternalProxy 127.0.0.2
    </VirtualHost>
    <VirtualHost *:${PORT_haproxy}>
        RemoteIPProxyProtocol On
    </VirtualHost>

    SetEnvIf Request_URI ^/server/ MARKED
    SetEnvIf Request_URI ^/mcp$ ONLY_MCP
    <Directory ${ROOT}/htdocs/directory>
        SetEnvIf Request_Method GET MARKED
    </Directory>
    <Files env.txt>
        Require env MARKED
    </Files>
    <Files not-env.txt>
        <RequireAll>
            Require all granted
            Require not env MARKED
        </RequireAll>
    </Files>
    <Files mcp-env.txt>
        Require env ONLY_MCP
    </Files>
    CONF

# The proxy's own address is allowed, so losing the header would admit anyone.
sub forwarded_for ($address) {
    return request => 'GET /ip.txt', headers => { 'X-Forwarded-For' => $address },
        client => { port => 'forwarded', from => '127.0.0.2' };
}

sub proxy_line ($address) {
    return request => 'GET /ip.txt', only_http1 => 1,
        client => { port => 'haproxy', from => '127.0.0.2',
            preamble => "PROXY TCP4 $address 127.0.0.1 40000 80\r\n" };
}

my @rule_cases = (
    { name => 'Basic: the right user', request => 'GET /basic.txt', as('alice'), status => 200 },
    { name => 'Basic: another user', request => 'GET /basic.txt', as('bob'), status => 401 },
    { name => 'Basic: another user file', request => 'GET /other.txt', as('alice'), status => 401 },
    { name => 'Basic: nobody', request => 'GET /basic.txt', status => 401 },
    { name => 'Basic: a wrong password', request => 'GET /basic.txt',
        headers => { basic_auth(alice => 'guess') }, status => 401 },
    { name => 'Require ip admits', request => 'GET /ip.txt',
        client => { from => '127.0.0.2' }, status => 200 },
    { name => 'Require ip refuses', request => 'GET /ip.txt', status => 403 },
    { name => 'X-Forwarded-For admits', forwarded_for('192.0.2.1'), status => 200 },
    { name => 'X-Forwarded-For refuses', forwarded_for('192.0.2.9'), status => 403 },
    { name => 'X-Forwarded-For from a stranger', forwarded_for('192.0.2.1'),
        client => { port => 'forwarded' }, status => 403 },
    { name => 'the PROXY protocol admits', proxy_line('192.0.2.1'), status => 200 },
    { name => 'the PROXY protocol refuses', proxy_line('192.0.2.9'), status => 403 },
    (map { (
        { name => "Require env, set for the $_", request => "GET /$_/env.txt", status => 200 },
        { name => "Require not env, set for the $_", request => "GET /$_/not-env.txt", status => 403 },
    ) } qw(server directory)),
    { name => 'Require env, set for the endpoint', request => 'GET /mcp-env.txt', status => 403 },
);

each_mpm sub ($mpm) {
    compare_site($mpm, \%limits, @limit_cases);
    compare_site($mpm, \%rules, @rule_cases);
};

done_testing;
