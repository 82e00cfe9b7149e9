# Policies, declared guards, probes, and what the operator is told.
use v5.36;

use Fcntl qw(O_CREAT O_RDWR);
use List::Util qw(max);
use SDBM_File ();
use Sezzlee::Backend ();
use Sezzlee::Daemon ();
use Sezzlee::Fixtures qw(basic_auth htpasswd test_module);
use Sezzlee::Httpd ();
use Sezzlee::Util qw(read_file scratch_dir wait_until write_file);
use Test::More;

my $backend = Sezzlee::Backend->start(
    '/cached' => [200, { 'Cache-Control' => 'public, max-age=600' }, 'kept']);
my $scratch = scratch_dir();
my $uses = "$scratch/uses";
my $COMMON = <<~'CONF';
    <SezzleePolicy Alice>
        Require user alice
    </SezzleePolicy>
    <SezzleePolicy Local>
        Require ip 127.0.0.1
    </SezzleePolicy>
    <LocationMatch ^/(?!mcp|open)>
        AuthType Basic
        AuthName test
        AuthUserFile ${ROOT}/users
        AuthzSendForbiddenOnFailure On
    </LocationMatch>
    CONF

# Each route is `name => rules`, and gives the tool GET /name.
sub make_site ($config, $routes, $endpoint = '', %options) {
    my @names = sort keys %{$routes};
    my $sections = join '', map { "<Location /$_>\n$routes->{$_}\n</Location>\n" } @names;
    my $tools = join '', map { qq{SezzleeTool $_ GET /$_ "A tool"\n} } @names;
    chmod 0666, write_file($uses, '');
    return Sezzlee::Httpd->new(%options, env => { GUARDS_LOG => $uses },
        modules => [test_module('guards'), qw(auth_basic authn_file proxy proxy_http),
            @{ $options{modules} // [] }],
        define => { BACKEND => $backend->url }, expect => [qr/AH0163[01]|AH01801/],
        files => { users => htpasswd(qw(alice bob)), %{ $options{files} // {} } },
        config => "$COMMON$config\nProxyPass / \${BACKEND}/\n$sections"
            . "<Location /mcp>\nSetHandler sezzlee\n$tools$endpoint\n</Location>\n");
}

sub site (@arguments) { return make_site(@arguments)->start }

sub client ($httpd, $user = '', %headers) {
    return $httpd->client(headers => { $user ? basic_auth($user) : (), %headers });
}

sub listed (@arguments) {
    my $seen = client(@arguments)->visible;
    return join ' ', map { $seen->{$_} eq 'allow' ? $_ : "$_?" } sort keys %{$seen};
}

sub all_of (@rules) { return join "\n", '<RequireAll>', (map { "Require $_" } @rules), '</RequireAll>' }

sub uses_of ($event) { return scalar(() = read_file($uses) =~ /^$event /mg) }

subtest 'a third-party provider' => sub {
    my %routes = (team => 'Require team red', mixed => all_of('sezzlee-policy Alice', 'team red', 'owner'));
    my $httpd = site('', \%routes);
    is listed($httpd, 'alice'), 'mixed? team?', 'undeclared is unknown';
    is listed($httpd, 'bob'), 'team?', 'a refusal holds beside it';
    is uses_of('\w+'), 0, 'it is never called';

    $httpd = site('SezzleeGuard team caller', \%routes, 'SezzleeVisibilityCache 60');
    is listed($httpd, 'alice', 'X-Team' => 'red'), 'mixed? team', 'one undeclared guard is enough';
    is listed($httpd, 'alice', 'X-Team' => 'blue'), '', 'the cache knows that it may read any header';

    $httpd = site("SezzleeGuard team anonymous=no\nSezzleeGuard owner policies=Local,Alice", \%routes);
    is listed($httpd, 'alice'), 'mixed team', 'declarations stand in';
    is listed($httpd, 'bob'), 'team', '... with their policies';
    is listed($httpd), '', '... and anonymous=no';
    is uses_of('\w+'), 0, '... so that neither is called';
    is client($httpd, 'alice')->invoke('team')->{status}, 403, 'a wrong one never changes a call';

    $httpd = site("SezzleeGuard team anonymous=unknown\nSezzleeGuard failing caller",
        { team => 'Require team red', failing => 'Require failing' });
    is listed($httpd), 'failing? team?', 'a failing provider counts as undeclared';
    is listed($httpd, 'bob'), 'failing? team', 'anonymous=unknown matters only without a user';

    $httpd = site('', { team => 'Require team red', open => 'Require all granted' }, 'SezzleeOnUnknown hide');
    is listed($httpd), 'open', 'SezzleeOnUnknown hide';
    is client($httpd, '', 'X-Team' => 'red')->invoke('team')->{status}, 200, '... blocks no call';
};

subtest 'handler guards' => sub {
    my $guarded = sub (@guards) {
        return join "\n", 'Require all granted', map { "SezzleeHandlerGuard $_" } @guards;
    };
    my %routes = (
        undeclared => $guarded->('anonymous=yes', 'undeclared'),
        named => $guarded->('anonymous=yes', 'anonymous=no'),
        united => $guarded->('policies=Local', 'policies=Alice'),
        open_named => $guarded->('anonymous=no'),
        closed => "Require all denied\nSezzleeHandlerGuard undeclared",
    );
    my $httpd = site('', \%routes);
    is listed($httpd), 'undeclared?', 'anonymous=no from any guard wins';
    is listed($httpd, 'bob'), 'named open_named? undeclared?', 'policies are united';
    is listed($httpd, 'alice'), 'named open_named? undeclared? united', '... and met';
    is listed($httpd, '', 'X-Api-Key' => 1), 'named? open_named? undeclared? united?',
        'a credential that only the backend knows is no reason to hide';
    is client($httpd)->invoke('united')->{status}, 200, 'a declaration enforces nothing';
    is listed(site('', { limited => $guarded->() . "\n<Limit POST>\nSezzleeHandlerGuard anonymous=no\n</Limit>" })),
        'limited', 'one inside <Limit> holds for those methods';

    $httpd = site('', \%routes, "AuthType Basic\nAuthName x\nAuthUserFile \${ROOT}/users\nRequire valid-user");
    like listed($httpd, 'bob'), qr/open_named /, "a route without a login goes by the endpoint's";
};

subtest 'probes' => sub {
    my %routes = (
        team => 'Require team red', open_bare => '', open_busy => 'Require busy',
        own => "Require team red\nSezzleeHandlerGuard undeclared",
        cached => "Require team red\nErrorDocument 403 /open_bare",
    );
    my $httpd = site("CacheEnable disk /cached\nCacheRoot \${ROOT}/tmp", \%routes,
        'SezzleeVisibilityTier probe', modules => [qw(cache cache_disk)]);
    client($httpd, '', 'X-Team' => 'red')->get('/cached') for 1, 2;
    my $sent = $backend->requests;
    write_file($uses, '');

    is listed($httpd, '', 'X-Team' => 'red'), 'cached open_bare open_busy? own? team', 'the cut is allow';
    is listed($httpd), 'open_bare open_busy?', 'a 403 is deny, even with a cached answer';
    is client($httpd)->search('')->{total}, 5, 'total ignores probes';
    is uses_of('busy'), 3, 'a 429 is unknown only this once';
    is uses_of('handler') + $backend->requests - $sent, 0, 'no handler has run, no backend was reached';
    unlike $httpd->error_log, qr/AH01630/, 'no refusal is logged';
    like(($httpd->access_log(qr{GET /team }, 1))[0], qr/ team 1\z/, 'the access log marks a probe');
    is client($httpd, '', 'X-Team' => 'red', map { $_ => 1 } qw(Sezzlee-Probe X-Sezzlee-Probe))
        ->get('/team?sezzlee-probe=1')->{json}{path}, '/team', 'no request can ask for the cut';

    $httpd = site('', { map { ("t$_" => 'Require team red') } 1 .. 9 },
        "SezzleeVisibilityTier probe\nSezzleeProbeTopK 4");
    is listed($httpd), 't5? t6? t7? t8? t9?', 'SezzleeProbeTopK';
};

subtest 'probes and passwords' => sub {
    my $httpd = site("RewriteEngine On\nRewriteRule ^/(t\\d) /\${none:x|real}\$1 [PT]\n"
            . "<LocationMatch ^/real>\nRequire user alice\nAuthzSendForbiddenOnFailure Off\n</LocationMatch>",
        { map { ("t$_" => '') } 1 .. 3 }, 'SezzleeVisibilityTier probe', modules => ['rewrite']);
    is listed($httpd, 'alice'), 't1 t2 t3', 'a probe follows a rewrite map';
    is listed($httpd, 'bob'), '', 'a 401 after a good password stops nothing';
    is listed($httpd->expect(qr/AH01617/), '', basic_auth('bob', 'guess')), 't2? t3?',
        'a wrong password is tried once';
    is scalar(() = $httpd->error_log =~ /AH01617/g), 1, '... and logged once';
};

subtest 'probe paths' => sub {
    my $config = <<~'CONF';
        ProxyPass /open_files !
        <Directory ${ROOT}/htdocs>
            AllowOverride All
            Require team red
        </Directory>
        <Location /open_files/app/index.php>
            Require team blue
        </Location>
        CONF
    my $tools = <<~'CONF';
        SezzleeVisibilityTier probe
        SezzleeTool by_id DELETE /open_files/{id:integer} "A tool"
        SezzleeTool by_slug POST /open_files/{tenantSlug} "A tool"
        SezzleeTool front PUT /open_files/app/x "A tool"
        CONF
    my @options = (modules => ['rewrite'], files => {
        (map { ("htdocs/open_files/$_" => 'x') } qw(1 acme app/index.php)),
        'htdocs/open_files/app/.htaccess' => "RewriteEngine On\nRewriteRule ^x index.php [L]\n" });
    my $httpd = site($config, {}, $tools, @options)->expect(qr/SZ0210/);
    is listed($httpd, '', 'X-Team' => 'red'), 'by_id by_slug?',
        'values come from types, and an internal redirect is followed' for 1, 2;
    is scalar(() = $httpd->error_log =~ /by_slug will no longer be probed: .*SezzleeProbeValue/g),
        1, 'a path that does not route is reported once';
    is uses_of('handler'), 0, 'no handler has run, whatever the method';

    $httpd = site($config, {}, "${tools}SezzleeProbeValue tenantslug acme", @options);
    is listed($httpd, '', 'X-Team' => 'red'), 'by_id by_slug', 'SezzleeProbeValue';
};

subtest 'probes in flight' => sub {
    my $httpd = site('', { slow => 'Require slow' },
        "SezzleeVisibilityTier probe\nSezzleeProbeConcurrency 2", mpm => 'prefork');
    my @callers = map { Sezzlee::Daemon->start(ready => sub { 1 }, code => sub {
        client($httpd)->visible for 1, 2;
        sleep 60;
    }) } 1 .. 5;
    ok wait_until(sub { uses_of('leave') == 10 }), 'every probe gets its turn';
    my $running = 0;
    is max(map { $running += /^enter/ ? 1 : -1 } split /\n/, read_file($uses)), 2,
        'SezzleeProbeConcurrency holds across processes';
};

subtest "another module's check outside any section" => sub {
    my $httpd = site('GuardsShutOut red', { open => 'Require all granted', shut => 'Require all denied' });
    is client($httpd, '', 'X-Team' => 'red')->invoke('open')->{status}, 403, 'refuses a call';
    is listed($httpd, '', 'X-Team' => 'red'), 'open?', 'so it leaves a doubt';
};

subtest 'dbm groups by realm' => sub {
    my $dbm = "AuthDBMGroupFile $scratch/groups\nAuthzDBMType SDBM\nRequire dbm-group staff";
    tie my %groups, 'SDBM_File', "$scratch/groups", O_RDWR | O_CREAT, oct(644) or die "cannot make groups: $!";
    %groups = ('alice:one' => 'x:staff', 'alice:two' => 'x:guests');
    untie %groups;
    my $httpd = site('', { (map { $_ => "AuthName $_\n$dbm" } qw(one two)), varying => "AuthName %{REQUEST_URI}\n$dbm" },
        '', modules => ['authz_dbm']);
    is_deeply [map { client($httpd, 'alice')->invoke($_)->{status} } qw(one two)], [200, 403], 'differ in calls';
    is listed($httpd, 'alice'), 'one varying?', 'and in the list';
};

subtest 'reasons' => sub {
    my $httpd = site('LogLevel sezzlee:debug', {
        no_users  => "AuthUserFile missing\nRequire valid-user",
        no_groups => "AuthGroupFile missing\nRequire group staff",
        negated   => all_of('valid-user', 'not user alice'),
        neither   => "Require user bob\nRequire user carol",
    }, '', modules => ['authz_groupfile']);
    listed($httpd, 'alice');
    my %reason = $httpd->error_log =~ /\] (\w+): (?:deny|unknown): (.*)/g;
    like $reason{no_users}, qr{the user file \S+/missing cannot be read: No such file}, 'a missing user file';
    like $reason{no_groups}, qr{the group file \S+/missing cannot be read: No such file}, 'a missing group file';
    like $reason{negated}, qr/Require not user alice \(the caller matches it/, 'a negation';
    like $reason{neither}, qr/user carol, and by its alternative \S+ Require user bob\z/, 'alternatives';
};

subtest 'telling the operator' => sub {
    my %routes = (mine => 'Require sezzlee-policy Alice', team => 'Require team red', open_bare => '');
    my $httpd = make_site('LogLevel sezzlee:debug', \%routes);
    my $dump = $httpd->check('-D', 'DUMP_SEZZLEE')->{output};
    my $login = qr/(?:\s+Auth.*)+/;
    like $dump, qr{mine GET /mine$login\s+Require sezzlee-policy Alice\s+Require user alice\n\n}, 'the rules';
    like $dump, qr{team GET /team$login\s+Require team red\s+unknown: .*SezzleeGuard team\n}, 'a doubt and its fix';
    like $dump, qr{open_bare GET /open_bare\s+no rule\s+unknown: no access rule}, 'a route with no rule';

    $httpd->start->graceful;
    listed($httpd, 'bob');
    is scalar(() = $httpd->error_log =~ m{SZ0202: /mcp: 2 of 3 tools can never be decided}g), 1,
        'a cold start counts the undecidable, and a restart does not';
    like $httpd->error_log, qr/mine: deny: refused by \S+: Require sezzlee-policy Alice/, 'debug gives reasons';
    unlike client($httpd, 'bob')->call(search_tools => { detail => 'schema' })->{text},
        qr/Alice|Require|\.conf/, 'an agent is told none of it';
};

subtest 'faults stop httpd -t' => sub {
    my @faults = (
        ["<Location /x>\nRequire sezzlee-policy Nope\n</Location>", 2, qr/Unknown policy 'Nope'/],
        ["<Location /x>\nSezzleeHandlerGuard policies=Nope\n</Location>", 2, qr/Unknown policy 'Nope'/],
        ['SezzleeGuard ip policies=Nope', 1, qr/Unknown policy 'Nope'/],
        ['SezzleeGuard nope caller', 1, qr/Unknown Authz provider 'nope'/],
        ['SezzleeGuard ip anonymous=maybe', 1, qr/yes, no or unknown/],
        ["SezzleeGuard ip caller\nSezzleeGuard ip caller", 2, qr/already declared/],
        ["<SezzleePolicy P>\n</SezzleePolicy>", 1, qr/no Require line/],
        ["<SezzleePolicy P>\nRequire sezzlee-policy P\n</SezzleePolicy>", 2, qr/Unknown policy 'P'/],
        ["<SezzleePolicy P>\n<Limit GET>\nRequire local\n</Limit>\n</SezzleePolicy>", 2, qr/cannot stand/],
    );
    for my $fault (@faults) {
        my ($config, $line, $cause) = @{$fault};
        my $check = Sezzlee::Httpd->new(config => "$config\n")->check;
        ok !$check->{ok}, $config =~ s/\n/ /gr;
        like $check->{output}, qr/(?:line $line of \S+test.conf|test.conf:$line):.*$cause/s, '... with its place';
    }
};

done_testing;
