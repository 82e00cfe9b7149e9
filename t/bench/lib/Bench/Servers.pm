package Bench::Servers;

# The servers under test, each started on first use.

use v5.36;

use Bench::Inputs qw(document gated_sections json_of_size peer_file python);
use Bench::Report qw(progress);
use Exporter qw(import);
use Sezzlee::Client ();
use Sezzlee::Daemon qw(free_port);
use Sezzlee::Fixtures qw(basic_auth bearer htpasswd);
use Sezzlee::Httpd ();
use Sezzlee::Services qw(redis);
use Sezzlee::Util qw(out_dir scratch_dir source_dir write_file);

our @EXPORT_OK = qw(client httpd server start_fastmcp stop_all);

my $TOKEN_KEY = 'a key for this benchmark and for nothing else';
my $BASIC = "AuthType Basic\nAuthName bench\nAuthUserFile \${ROOT}/users";

# Ways to authenticate, and the rule of a numbered gate that admits `who`.
my %SCHEMES = (
    user => { headers => { basic_auth('alice') }, setup => $BASIC,
        rule => sub ($gate, $who) { "Require user user$gate $who" } },
    group => { headers => { basic_auth('alice') }, modules => ['authz_groupfile'],
        setup => "$BASIC\nAuthGroupFile \${ROOT}/groups",
        rule => sub ($gate, $who) { "Require group $who$gate" } },
    claim => { modules => [qw(auth_openidc)], setup => 'AuthType oauth20',
        headers => { bearer($TOKEN_KEY, sub => 'alice', roles => ['alice']) },
        global => qq{OIDCOAuthVerifySharedKeys "plain##$TOKEN_KEY"\n},
        rule => sub ($gate, $who) { "Require claim roles:role$gate roles:$who" } },
    # Only a probe can tell what a rule on the query string decides.
    opaque => { headers => { basic_auth('alice') }, setup => $BASIC,
        rule => sub ($gate, $) { qq{Require expr "%{QUERY_STRING} != 'gate$gate'"} } },
    none => { headers => {} },
);

# Every fifth gate refuses the caller.
sub _access_rules ($scheme, $name, $gates) {
    return '' if !$scheme->{setup};
    my $gate = 0;
    return join '', $scheme->{global} // '',
        "<Location />\n$scheme->{setup}\nRequire valid-user\n</Location>\n", map {
            $gate++;
            my $rule = $scheme->{rule}->($gate, $gate % 5 ? 'alice' : 'bob');
            qq{<$_->[0] "$_->[1]">\n$rule\n</$_->[0]>\n};
        } $gates ? gated_sections($name, $gates) : ();
}

# A fixed set of children, so that none takes its CPU time away with it.
sub _workers ($mpm, $children) {
    my ($unit, $count) = $mpm eq 'prefork' ? (Servers => $children) : (Threads => 25 * $children);
    return "ServerLimit $children\nStartServers $children\nMaxRequestWorkers $count\n"
        . "MinSpare$unit 1\nMaxSpare$unit 1000\nKeepAliveTimeout 600\n";
}

# Plain httpd gets the sections too, so that only the module differs.
sub _endpoints ($file, $api, $settings) {
    return <<~"CONF";
        <Location /mcp>
            SetHandler sezzlee
            <IfModule sezzlee_module>
                SezzleeOpenAPI "$file" /api $api
                $settings
            </IfModule>
        </Location>
        <Location /bodies>
            SetHandler sezzlee
            <IfModule sezzlee_module>
                SezzleeOpenAPI "@{[source_dir()]}/t/bench/bodies.yaml" /api
                SezzleeMaxResponseBytes 262144
            </IfModule>
        </Location>
        CONF
}

# An httpd that has not been started.
sub httpd (%options) {
    my %with = (document => 'github', gates => 50, scheme => 'user', mpm => 'event',
        children => 2, api => '', settings => '', global => '', modules => [], %options);
    my $scheme = $SCHEMES{ $with{scheme} };
    my $file = $with{file} // document($with{document});
    return Sezzlee::Httpd->new(
        mpm => $with{mpm}, access_log => 0,
        expect => [qr/auth_openidc.*is deprecated/, qr/MaxRequestWorkers setting/, qr/SZ0151/],
        sezzlee => $with{plain} ? 'none' : 'last', headers => $scheme->{headers},
        modules => [qw(auth_basic authn_file mime proxy proxy_http socache_shmcb),
            @{ $with{modules} }, @{ $scheme->{modules} // [] }],
        files => { users => htpasswd(qw(alice bob)), 'htdocs/static.json' => json_of_size(1024),
            groups => join '', map { "alice$_: carol alice\nbob$_: bob\n" } 1 .. 50 },
        # Reading a small file is cheaper than mapping it, and so a harder yardstick.
        config => _workers(@with{qw(mpm children)}) . "EnableMMAP Off\n$with{global}\n"
            . 'ProxyPass /api/ ' . server('backend')->url("/\n")
            . _access_rules($scheme, @with{qw(document gates)})
            . _endpoints($file, @with{qw(api settings)}),
    );
}

sub _start_backend () {
    my %sizes = ('repos/octo/hello' => 1024, sink => 1024, large => 200 << 10,
        huge => 10 << 20);
    return Sezzlee::Httpd->start(sezzlee => 'none', access_log => 0,
        files => { map { ("htdocs/$_" => json_of_size($sizes{$_})) } keys %sizes },
        config => _workers(event => 2) . "<Location />\nForceType application/json\n</Location>\n");
}

sub start_fastmcp () {
    my $port = free_port();
    return Sezzlee::Daemon->start(port => $port,
        env => { FASTMCP_CHECK_FOR_UPDATES => 'off' },
        command => [python(), peer_file('fastmcp_server.py'), $port,
            server('backend')->url, document('github')]);
}

sub _start_sdk ($mode) {
    my $port = free_port();
    my $sdk = Sezzlee::Daemon->start(port => $port, env => { NODE_ENV => 'production' },
        headers => $mode eq 'session' ? { 'Mcp-Session-Id' => 'bench' } : {},
        command => ['node', out_dir() . '/bench/peers/sdk.mjs', $port,
            server('backend')->url('/repos/octo/hello'), $mode]);
    client($sdk)->with(headers => {})->rpc(initialize => { capabilities => {},
        protocolVersion => '2025-11-25', clientInfo => { name => 'bench', version => '1' } });
    return $sdk;
}

# Its garbage collector is tuned, and it may call nothing but the backend.
sub _start_toolbox () {
    my ($port, $dir) = (free_port(), scratch_dir());
    my %paths = (get => '/repos/octo/hello', get_large => '/large');
    my $config = write_file("$dir/tools.yaml", join "---\n",
        "kind: source\nname: api\ntype: http\nbaseUrl: @{[server('backend')->url]}\nallowedIpRanges: [127.0.0.1/32]\n",
        map { "kind: tool\nname: $_\ntype: http\nsource: api\nmethod: GET\npath: $paths{$_}\ndescription: A GET\n" }
            sort keys %paths);
    return Sezzlee::Daemon->start(port => $port, dir => $dir, env => { GOGC => 400 }, command => [
        out_dir() . '/bench/toolbox/node_modules/@toolbox-sdk/server-linux-x64/bin/toolbox', '--config', $config,
        '--port', $port, qw(--address 127.0.0.1 --disable-version-check --disable-reload --log-level ERROR)]);
}

my $UNCACHED = 'SezzleeVisibilityCache 0';
my %HTTPDS = (
    main => {},
    open => { scheme => 'none' },
    (map { $_ => { scheme => $_, settings => $UNCACHED } } qw(user claim group)),
    graph => { document => 'graph', gates => 1000 },
    (map { $_ => { document => $_, gates => 0 } } qw(stripe petstore)),
    probe => { scheme => 'opaque', settings => "$UNCACHED\nSezzleeVisibilityTier probe" },
    direct => { settings => 'SezzleeListMode direct' },
    http2 => { modules => ['http2'], global => 'Protocols h2c http/1.1' },
    prefork => { mpm => 'prefork', children => 10 },
    gateway => { api => 'name=gh', settings => join "\n", 'SezzleeCredential gh X-Api-Key key-of-%{REMOTE_USER}',
        'SezzleeAuditLog logs/audit.log', 'SezzleeRedact gh_repos_get items.price' },
    limited => { settings => 'SezzleeRateLimit 1000000 1' },
);
my %STARTERS = (
    backend => \&_start_backend,
    fastmcp => \&start_fastmcp,
    sdk_session => sub { _start_sdk('session') },
    sdk_stateless => sub { _start_sdk('stateless') },
    toolbox => \&_start_toolbox,
    redis_server => \&redis,
    redis => sub {
        httpd(%{ $HTTPDS{limited} }, modules => ['socache_redis'],
            global => 'SezzleeStore redis:127.0.0.1:' . server('redis_server')->port)->start;
    },
);
my %running;

sub server ($name) {
    return $running{$name} //= do {
        progress("starting $name");
        $STARTERS{$name} ? $STARTERS{$name}->() : httpd(%{ $HTTPDS{$name} })->start;
    };
}

# Every server is spoken to in the one revision that all of them know.
sub client ($server) {
    return Sezzlee::Client->new(port => $server->port, version => '2025-11-25',
        headers => $server->{headers} // {});
}

sub stop_all () {
    $_->stop for values %running;
    %running = ();
    return;
}

1;
