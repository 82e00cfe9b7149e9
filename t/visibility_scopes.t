# The scopes and roles that a document lists decide the list: SezzleeSecurity.
use v5.36;

use Sezzlee::Backend ();
use Sezzlee::Fixtures qw(basic_auth bearer endpoint htpasswd key_pair openapi);
use Sezzlee::Httpd ();
use Test::More;

my $KEY = key_pair();
my %ANSWER_TO = (
    alice   => [200, {}, { me => { 'a/b' => [qw(read write)] } }],
    bob     => [200, {}, { me => { 'a/b' => 'read audit' } }],
    carol   => [200, {}, { me => { 'a/b' => ['read!user=carol'] } }],
    garbled => [200, {}, { me => { 'a/b' => [1] } }],
    html    => [200, {}, '<html>'],
    down    => [503, {}, ''],
);
my $backend = Sezzlee::Backend->start(
    '/me' => sub ($request, $) { $ANSWER_TO{ $request->{headers}{'x-api-key'} // '' } // [401, {}, ''] });

# Each tool has its alternatives, and each of those the scopes that it needs.
sub document (%alternatives) {
    my $document = openapi(map {
        ("/$_" => { get => { operationId => $_, responses => { 200 => { description => 'ok' } },
            security => [map { { oauth => $_ } } @{ $alternatives{$_} }] } })
    } keys %alternatives);
    $document->{components}{securitySchemes}{oauth} = { type => 'http', scheme => 'bearer' };
    return $document;
}

my $DOCUMENT = document(read => [['read']], both => [[qw(read write)]],
    either => [['write'], ['audit']], admin => [['admin']], plain => [[]]);
my $BASIC = "AuthType Basic\nAuthName x\nAuthUserFile users\nAuthGroupFile groups\nRequire valid-user";
my $TOKEN = "AuthType oauth20\nRequire valid-user";

sub site (%with) {
    return Sezzlee::Httpd->new(expect => [qr/SZ0150|is deprecated/],
        modules => [qw(proxy proxy_http auth_basic authn_file authz_groupfile), $with{module} // 'auth_openidc'],
        files => { 'api.json' => $with{document} // $DOCUMENT, users => htpasswd(qw(alice bob)),
            groups => $with{groups} // "read: alice bob\nwrite: alice\naudit: bob\n" },
        config => join "\n", $with{module} ? () : ("OIDCOAuthVerifyCertFiles $KEY->{cert}", 'OIDCCryptoPassphrase x'),
        'ProxyPass /api/ ' . $backend->url('/'), "<Location /api>\n$with{route}\n</Location>",
        $with{config} // '', endpoint('/mcp', 'SezzleeOpenAPI api.json /api', $with{endpoint} // ''));
}

sub listed ($httpd, @headers) {
    my $seen = $httpd->client(headers => {@headers})->visible;
    return join ' ', map { $seen->{$_} eq 'allow' ? $_ : "$_?" } sort keys %{$seen};
}

subtest 'unchecked scopes' => sub {
    my $httpd = site(route => $BASIC, config => "<Location /api/admin>\nSezzleeHandlerGuard anonymous=no\n</Location>");
    like $httpd->check->{output}, qr/SZ0250: .*"SezzleeSecurity oauth /, 'start-up names the line to add';
    is listed($httpd->start, basic_auth('alice')), 'admin both? either? plain read?',
        'are unknown, unless a handler guard stands in';
    is listed($httpd), '', 'and httpd still refuses first';
    is listed(site(route => $BASIC, endpoint => 'SezzleeSecurity oauth all granted')->start, basic_auth('bob')),
        'admin both either plain read', '"all granted" leaves them to the routes';
};

subtest 'a handler guard on only some of the requests' => sub {
    my $httpd = site(route => $BASIC,
        config => "<If \"%{ENV:some} == 'x'\">\nSezzleeHandlerGuard anonymous=no\n</If>")->start;
    is listed($httpd, basic_auth('alice')), 'admin? both? either? plain read?', 'stands in for none';
};

subtest 'as a Require line' => sub {
    my $httpd = site(route => $BASIC, endpoint => 'SezzleeSecurity oauth group %s')->start;
    is listed($httpd, basic_auth('alice')), 'both either plain read', 'the scopes of one alternative are all needed';
    is listed($httpd, basic_auth('bob')), 'either plain read', 'and any alternative will do';
    is $httpd->client(headers => { basic_auth('bob') })->invoke('admin')->{status}, 200, 'nothing is enforced';

    $httpd = site(route => 'Require all granted', endpoint => "$TOKEN\nSezzleeSecurity oauth claim scope:%s")->start;
    is listed($httpd, bearer($KEY, sub => 'a', scope => [qw(read write)])), 'both either plain? read',
        "a claim that is an array, by the endpoint's login";
    is listed($httpd, bearer($KEY, sub => 'a', scope => 'audit read')), 'either plain? read', 'one with spaces';
    is listed($httpd, bearer($KEY, sub => 'a', scope => 'reader rewrite')), 'plain?', 'a part of a word is none';
};

subtest 'as a policy for each scope' => sub {
    my %user_of = (read => 'alice bob', write => 'alice', audit => 'carol');
    my $httpd = site(route => $BASIC, endpoint => 'SezzleeSecurity oauth sezzlee-policy %s',
        config => join '', map {"<SezzleePolicy $_>\nRequire user $user_of{$_}\n</SezzleePolicy>\n"} keys %user_of);
    is listed($httpd->start, basic_auth('bob')), 'admin? plain read', 'one that is missing is a doubt';
};

subtest 'a rule that reads the request' => sub {
    my $document = document(read => [['any']], write => [['any']]);
    $document->{paths}{'/write'}{post} = delete $document->{paths}{'/write'}{get};
    my %listed_for = (
        'method POST'                         => 'write',
        q{expr "%{REQUEST_METHOD} == 'GET'"}  => 'read',
        'sezzlee-policy %s'                   => 'write',
        'expr "%{THE_REQUEST} =~ m#/write#"'  => 'read? write?',
    );
    for my $rule (sort keys %listed_for) {
        my $httpd = site(document => $document, route => $BASIC, endpoint => "SezzleeSecurity oauth $rule",
            config => "<SezzleePolicy any>\nRequire method POST\n</SezzleePolicy>")->start;
        is listed($httpd, basic_auth('alice')), $listed_for{$rule}, $rule;
    }
};

subtest 'with mod_oauth2' => sub {
    my $login = "AuthType oauth2\nOAuth2TokenVerify jwk $KEY->{jwk}\nRequire valid-user";
    for my $own ('', $login) {
        my $httpd = site(module => 'oauth2', route => $login,
            endpoint => "$own\nSezzleeSecurity oauth oauth2_claim scope:%s")->start;
        is listed($httpd, bearer($KEY, sub => 'a', scope => $_)), 'both either plain read',
            ref $_ ? 'an array' : 'a string with spaces' for [qw(read write)], 'write read';
        is listed($httpd, bearer($KEY, sub => 'a', scope => 'reader rewrite')), 'plain', 'a part of a word is none';
    }
};

subtest 'a scope stays text' => sub {
    my $document = document(spaced => [['Site Admin']], half => [['read nobody']],
        expanded => [['%{REMOTE_USER}']], quoted => [['x" "read']]);
    my $httpd = site(document => $document, route => $BASIC, endpoint => 'SezzleeSecurity oauth group %s',
        groups => "Site Admin: alice\nread: alice\nalice: alice\n")->start;
    is listed($httpd, basic_auth('alice')), 'expanded? quoted? spaced', 'in a Require line';

    $httpd = site(document => document(dotted => [['a.b']], url => [['https://x.example/a+b']]), route => $TOKEN,
        endpoint => 'SezzleeSecurity oauth claim scope:%s')->start;
    is listed($httpd, bearer($KEY, sub => 'a', scope => 'aXb https://x.example/a+b')), 'url', 'and in a pattern';

    $httpd = site(document => $document, route => $BASIC, endpoint => 'SezzleeSecurity oauth group "Root Users" %s',
        groups => "Site Admin: alice\nread: alice\n")->start;
    is listed($httpd, basic_auth('alice')), 'expanded? quoted? spaced', 'beside a quoted word';

    $document = document(own => [['alice']], other => [['bob']], star => [['*']], logic => [['x/||1==1||1=~/']]);
    for my $test ("-strmatch '%s'", '=~ /%s/') {
        $httpd = site(document => $document, route => $BASIC,
            endpoint => qq{SezzleeSecurity oauth expr "%{REMOTE_USER} $test"})->start;
        is listed($httpd, basic_auth('alice')), 'logic? own star?', "in an expression with $test";
    }
};

subtest 'from the backend' => sub {
    my $httpd = site(route => '', endpoint => 'SezzleeSecurity oauth from=/api/me#/me/a~1b')->start;
    my $before = $backend->requests;
    my $alice = $httpd->client(headers => { 'X-Api-Key' => 'alice' });
    is_deeply $alice->visible, { both => 'allow', either => 'allow', read => 'allow', plain => 'unknown' },
        'one line is enough' for 1, 2;
    is $backend->requests - $before, 1, 'one request serves all tools, and is cached';
    is listed($httpd, 'X-Api-Key' => 'bob'), 'either plain? read', 'for that caller alone';
    is listed($httpd, 'X-Api-Key' => 'carol'), 'plain? read?', 'a scope for some resources is a doubt';
    is listed($httpd, 'X-Api-Key' => $_), 'admin? both? either? plain? read?', "an answer that is no use: $_"
        for qw(garbled html down stranger);
};

subtest 'probes' => sub {
    my $httpd = site(route => "$BASIC\nRequire expr \"%{ENV:x} == ''\"", endpoint => 'SezzleeVisibilityTier probe')->start;
    like listed($httpd, basic_auth('alice')), qr/\Aadmin\? both\? either\? plain\?? read\?\z/, 'settle no scope';
};

my %error_of = (
    'oauth nonesuch %s'      => qr/Unknown Authz provider 'nonesuch'/,
    'oauth all perhaps'      => qr/granted/,
    'oauth from=me#/scopes'  => qr/a local path and a JSON Pointer/,
    'oauth from=/me'         => qr/a local path and a JSON Pointer/,
    'oauth from=/me#/a more' => qr/nothing after them/,
    "oauth all granted\nSezzleeSecurity oauth all denied" => qr/already declared/,
);
for my $words (sort keys %error_of) {
    my $check = site(route => $BASIC, endpoint => "SezzleeSecurity $words")->check;
    like $check->{ok} ? 'accepted' : $check->{output}, $error_of{$words}, 'refused: ' . $words =~ s/\n.*/, twice/sr;
}
like site(route => $BASIC, endpoint => 'SezzleeSecurity oauht all granted')->check->{output},
    qr/SZ0251: .*no tool has the scheme 'oauht'/, 'a misspelt scheme is named';

done_testing;
