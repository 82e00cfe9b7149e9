# What the status page says of a caller is what that caller's agent finds.
use v5.36;

use Sezzlee::Backend;
use Sezzlee::Fixtures qw(basic_auth htpasswd openapi);
use Sezzlee::Httpd;
use Sezzlee::Util qw(from_json run);
use Test::More;

my @USERS = (qw(alice bob carol dave), q{o'neil $(id)});
my $QUOTES = q{it's "$(false)" `false`};
my %RULES = (
    open   => 'Require all granted',
    sales  => 'Require group sales',
    either => "Require user alice\nRequire group interns",
    staff  => "<RequireAll>\nRequire valid-user\n<RequireNone>\nRequire group interns\n</RequireNone>\n</RequireAll>",
    office => 'Require ip 10.1',
    lost   => "AuthGroupFile missing-groups\nRequire group sales",
    own    => 'SezzleeHandlerGuard undeclared',
    own2   => 'SezzleeHandlerGuard undeclared',
    probed => q{Require expr "%{reqenv:STAFF} == 'yes' && %{REMOTE_USER} == 'alice'"},
);
my @TOOLS = sort qw(quoted refusing), keys %RULES;
my %ENDPOINTS = (mcp => '', probing => 'SezzleeVisibilityTier probe', hiding => 'SezzleeOnUnknown hide',
    direct => 'SezzleeListMode direct');

my $backend = Sezzlee::Backend->start('/refusing' => [403, {}, {}]);
my $httpd = Sezzlee::Httpd->start(expect => [qr/SZ0[12]|AH01631|AH0166[56]|AH01618|AH01620/],
    modules => [qw(auth_basic authn_file authz_groupfile proxy proxy_http rewrite)],
    files => {
        users => htpasswd(@USERS), groups => "sales: alice bob\ninterns: bob\n",
        'api.json' => openapi(
            (map { ("/$_" => { get => { operationId => $_, summary => "Fetch $_" } }) } 'refusing', keys %RULES),
            '/q/{id}' => { get => { operationId => 'Quoted!', summary => 'Odd text', parameters => [
                { name => 'n', in => 'query', required => \1, schema => { type => 'integer' } },
                { name => 'id', in => 'path', required => \1, schema => { type => 'string', enum => [$QUOTES] } }] } },
            '/retired' => { get => { operationId => 'retired' } },
            '/broken' => { get => { operationId => 'broken', parameters => [{ '$ref' => '#/nowhere' }] } }),
    },
    config => <<~"CONF" . join('', map { "<Location /api/$_>\n$RULES{$_}\n</Location>\n" } sort keys %RULES)
        ProxyPass /api/ @{[ $backend->url('/') ]}
        RewriteEngine On
        RewriteRule ^/api/probed - [E=STAFF:yes]
        <Location />
            AuthType Basic
            AuthName shop
            AuthUserFile users
            AuthGroupFile groups
            Require valid-user
        </Location>
        <Location /status>
            SetHandler sezzlee-status
            Require local
        </Location>
        CONF
        . join '', map { <<~"CONF" } sort keys %ENDPOINTS);
        <Location /$_>
            SetHandler sezzlee
            SezzleeOpenAPI api.json /api
            SezzleeExclude name=retired
            SezzleePersona visitor
            @{[ map { "SezzleePersona as-$_ user=$_\n" } @USERS[0 .. 3] ]}
            $ENDPOINTS{$_}
            <RequireAll>
                Require valid-user
                Require not user dave
            </RequireAll>
        </Location>
        CONF

sub page (%query) {
    my %login = $query{as} ? basic_auth(delete $query{as}) : ();
    %query = (endpoint => '/mcp', %query);
    my $query = join '&', map { "$_=" . $query{$_} =~ s/(\W)/sprintf '%%%02X', ord $1/ger } sort keys %query;
    return $httpd->client->get("/status?$query", headers => \%login)->{body};
}

sub text ($html) {
    my %character = (lt => '<', gt => '>', quot => '"', amp => '&');
    return $html =~ s/<[^>]*>//gr =~ s/&(lt|gt|quot|amp);/$character{$1}/gr;
}

sub section ($id, %query) { return (page(%query) =~ m{<section[^>]* id=$id>(.*?)</section>}s)[0] // '' }

sub preformatted ($id, %query) { return text(section($id, %query) =~ m{<pre>(.*)</pre>}s) }

sub decisions (%query) { return { section('catalog', %query) =~ m{class=tool [^>]*>(\w+)<.*?"badge (\w+)"}g } }

sub agent ($user, $endpoint = '/mcp') {
    return $httpd->client(endpoint => $endpoint, headers => { basic_auth($user) });
}

sub decisions_of_agent ($user, $endpoint) {
    my $agent = agent($user, $endpoint);
    return { map { $_ => 'deny' } @TOOLS } if $agent->rpc('tools/list')->{status} == 401;
    my %loaded = map { $_ => from_json($agent->call(load_tool => { name => $_ })->{text}) } @TOOLS;
    return { map { $_ => $loaded{$_}{error} ? 'deny' : $loaded{$_}{authUncertain} ? 'unknown' : 'allow' } @TOOLS };
}

subtest 'the decisions are the agent\'s' => sub {
    my @matrix = map { [/"badge (\w+)"/g] } grep { /class=tool/ } split /<tr>/, section('personas', view => 'personas');
    for my $i (0 .. 3) {
        my $user = $USERS[$i];
        my $real = decisions_of_agent($user, '/mcp');
        is_deeply decisions(as => $user), $real, "$user as the viewer";
        is_deeply decisions(user => $user), $real, 'by name';
        is_deeply decisions(persona => "as-$user"), $real, 'as a persona';
        is_deeply [map { $_->[$i + 1] } @matrix], [@{$real}{@TOOLS}], 'among all personas';
        is_deeply decisions(as => $user, endpoint => '/probing'), decisions_of_agent($user, '/probing'),
            'under the probe tier';
    }
    is_deeply decisions(user => 'nobody'), decisions_of_agent('nobody', '/mcp'), 'an unknown user';
    is_deeply [map { decisions(%{$_})->{probed} } { as => 'alice' },
        { as => 'alice', endpoint => '/probing' }, { as => 'bob', endpoint => '/probing' }],
        [qw(unknown allow deny)], 'where probes do make a difference';
    like section('tool', user => 'alice', endpoint => '/probing', tool => 'probed'), qr/may settle it with a probe/,
        'which a name cannot send';
    is decisions(user => 'carol', ip => '10.1.2.3')->{office}, 'allow', 'an address counts';
    for my $endpoint (qw(/mcp /probing /hiding)) {
        is preformatted('search', as => 'bob', endpoint => $endpoint, view => 'search', q => 'fetch'),
            agent('bob', $endpoint)->call(search_tools => { query => 'fetch' })->{text}, "a search of $endpoint";
    }
};

subtest 'causes' => sub {
    my $outline = sub (%query) {
        return [map { /depth:(\d+)">(.*?)(?: <span class=origin|\z)/ ? '  ' x $1 . text($2) : () }
            grep { /Require/ } split m{</li>}, section('rules', %query)];
    };
    is_deeply $outline->(user => 'bob', tool => 'staff'), ['<RequireAll> not met', '  Require valid-user met',
        '  <RequireNone> not met', '    Require group interns met'], 'rules keep their logic';
    is_deeply $outline->(user => 'carol', tool => 'either'),
        ['<RequireAny> not met', '  Require user alice not met', '  Require group interns not met'],
        'each alternative is blamed';
    like text(section('rules', user => 'alice', tool => 'sales')), qr/Require group sales met test[.]conf:\d+/,
        'a rule has its place';
    like text(section('tool', user => 'alice', tool => 'lost')), qr/missing-groups/, 'a missing file is named';
    like text(section('ways', user => 'alice', tool => 'sales')), qr{<Location />.*<Location /api/sales>}, 'the way';
    like text(section('door', user => 'dave')), qr/refuses the user dave.*Require not user dave/, 'the endpoint';
    like text(section('tool', user => 'alice', endpoint => '/hiding', tool => 'own')), qr/SezzleeOnUnknown hide/,
        'a hidden doubt';
    like text(section('left-out', filter => 'retired')), qr/excluded.*SezzleeExclude/, 'an excluded tool';
    like text(section('left-out', filter => 'broken')), qr/faulty.*nowhere/, 'a faulty one';
    like text(section('complaint', %{ $_->[0] })), $_->[1], 'a wrong query is told'
        for [{ persona => 'x' }, qr/no persona x/], [{ tool => 'x' }, qr/no tool x/],
        [{ user => 'bob', ip => '10.1' }, qr/not an IP address/];
};

subtest 'the filter' => sub {
    is_deeply [keys %{ decisions(filter => $_) }], ['quoted'], "finds '$_'"
        for ' QUOTED ', 'GET /api/q/{id}', 'Quoted!', 'odd text';
    is_deeply [section('personas', view => 'personas', differ => 'on', filter => 'fetch o') =~ /class=tool [^>]*>(\w+)/g],
        [qw(open own own2 probed)], 'and where personas differ';
};

is scalar($backend->requests), 0, 'nothing so far has reached the backend';

subtest 'a tool, opened' => sub {
    is_deeply from_json(preformatted('definition', user => 'bob', tool => 'quoted')),
        from_json(agent('bob')->call(load_tool => { name => 'quoted' })->{text}), 'has the agent\'s definition';
    for my $endpoint (qw(/mcp /direct)) {
        my $line = preformatted('curl', endpoint => $endpoint, user => $USERS[-1], tool => 'quoted');
        # In place of the password that curl would ask for.
        my $curl = 'curl() { url=$1 user=$3; shift 3; command curl -qs --noproxy "*" "$url" -u "$user:$user-password" "$@"; }';
        my (undef, $output) = run('sh', '-c', "$curl; $line");
        unlike $output, qr/"isError":true|"error"/, "its curl line works on $endpoint";
        is +($backend->requests)[-1]{target} =~ s/%(..)/chr hex $1/ger, "/q/$QUOTES?n=1", 'with every quote intact';
    }
    unlike preformatted('curl', user => "a\e[201~\x7f\n", tool => 'open') =~ s/ \\\n//gr, qr/[[:cntrl:]]/,
        'and holds no control character';
};

subtest 'problems' => sub {
    agent('alice')->search('fetch');
    agent('alice')->invoke('refusing');
    like text(section('mismatches', view => 'problems')), qr/1 call.*refusing.*Fix: .*SezzleeHandlerGuard/,
        'a mismatch has its fix';
    my @groups = section('doubts', user => 'alice', view => 'problems') =~ m{<li>(.*?)</li>}g;
    is_deeply [sort map { /class=tool [^>]*>(\w+)/g } @groups], [qw(own own2 probed)], 'undecided tools are grouped';
    is scalar(grep { /Fix:/ } @groups), scalar @groups, 'and each group has a fix';
};

subtest 'files that went missing' => sub {
    rename $httpd->path('users'), $httpd->path('users.old') or BAIL_OUT("cannot rename: $!");
    like text(section('door', user => 'alice')), qr/user file users cannot be read/, 'the user file';
    $httpd->put('api.json', '{');
    $httpd->graceful;
    like text(section('fault', view => $_)), qr/answers 503.*api[.]json/, "the document, in the view '$_'"
        for '', qw(personas search problems calls);
};

done_testing;
