# SezzleeCredential and SezzleeTokenExchange. t/interop/exchange.t has a real issuer.
use v5.36;

use MIME::Base64 qw(decode_base64url);
use POSIX ();
use Sezzlee::Backend ();
use Sezzlee::Fixtures qw(basic_auth bearer endpoint htpasswd jwt key_pair openapi);
use Sezzlee::Httpd ();
use Sezzlee::Util qw(to_json);
use Test::More;
use Time::HiRes qw(sleep time);

my $KEY = key_pair();
my $SECRET = 's3cr3t/of+alice';
my $backend = Sezzlee::Backend->start(
    '/denied' => [401, {}, {}],
    '/moved' => [302, { Location => '/login?key=s3cr3t%2Fof%2Balice' }, ''],
    '/php' => [200, { 'Content-Type' => 'application/json' }, '["s3cr3t\/of+alice"]'],
    '/net' => [200, { 'Content-Type' => 'application/json' }, '["s3cr3t/of\u002Balice", "s3cr3t%2fof%2balice"]'],
    '/paged' => sub ($request, $) {
        return [200, { Link => "<$request->{target}&page=2>; rel=next" }, { next => $request->{target} }];
    },
    '/refused' => [403, {}, { message => "The key $SECRET has expired" }],
    '/cached' => sub ($request, $) {
        return [200, { 'Cache-Control' => 'max-age=60' }, [$request->{headers}{'x-webauth-user'}]];
    },
);
my $DOCUMENT = openapi('/{what}' => { get => { operationId => 'get', parameters => [
    map { { name => $_->[0], in => $_->[1], schema => { type => 'string' } } }
        [qw(what path)], [qw(theme cookie)], [qw(X-Page-Key header)]] } });

sub start ($config, %options) {
    return Sezzlee::Httpd->start(%options,
        modules => [qw(proxy proxy_http headers auth_openidc), @{ $options{modules} // [] }],
        files => { 'api.json' => $DOCUMENT, 'keys/alice' => "$SECRET\n", %{ $options{files} // {} } },
        expect => [qr/auth_openidc:|AH0163[01]/, @{ $options{expect} // [] }],
        config => <<~"CONF" . $config);
        OIDCOAuthVerifyCertFiles $KEY->{cert}
        OIDCOAuthRemoteUserClaim sub
        ProxyPass /a/ @{[ $backend->url('/') ]}
        ProxyPass /b/ @{[ $backend->url('/') ]}
        <LocationMatch ^/(a|b|mcp)(/|\$)>
            AuthType oauth20
            Require valid-user
        </LocationMatch>
        CONF
}

sub two_apis (@lines) {
    return endpoint('/mcp', (map { "SezzleeOpenAPI api.json /$_ name=$_" } qw(a b)), @lines);
}

sub caller_of ($httpd, $user, %headers) {
    return $httpd->client(headers => { bearer($KEY, sub => $user), %headers });
}

sub get ($client, $what = 'x', $api = 'a') { return $client->invoke("${api}_get" => { what => $what }) }

sub last_headers () { return ($backend->requests)[-1]{headers} }

subtest 'a header in place of the credentials' => sub {
    my $httpd = start(<<~'CONF' . two_apis('SezzleeCredential a X-Api-Key "%{file:${ROOT}/keys/%{REMOTE_USER}}"',
        LogLevel sezzlee:trace8
        CustomLog logs/access.log "key=%{X-Api-Key}i sub=%{OIDC_CLAIM_sub}i"
        <Location /a>
            RequestHeader set X-Site-Secret operators-own
            RequestHeader set X-Copy expr=%{HTTP:Authorization}
        </Location>
        <Location /a/private>
            AuthzSendForbiddenOnFailure On
            Require user carol
        </Location>
        CONF
        'SezzleeCredential a X-WEBAUTH-USER %{REMOTE_USER}'), files => { 'keys/eve' => "a\r\nX-Admin: 1" },
        expect => [qr/SZ0401/]);
    my $alice = caller_of($httpd, 'alice', Cookie => 'sid=1; lang=en', 'X-Auth-Token' => 'mine',
        X_WEBAUTH_USER => 'root', 'X-WEBAUTH-USER' => 'root', Connection => 'X-WEBAUTH-USER',
        'Accept-Language' => 'de', 'X-Site-Secret' => 'mine');

    my $answer = $alice->invoke(a_get => { what => 'x', theme => 'dark', 'X-Page-Key' => 'next' });
    my %got = %{ last_headers() };
    delete @got{ grep { /\A(?:x-forwarded|host|connection|accept\z|sezzlee)/ } keys %got };
    is_deeply \%got, { 'x-api-key' => $SECRET, 'x-webauth-user' => 'alice', cookie => 'theme=dark',
        'x-page-key' => 'next', 'x-site-secret' => 'operators-own', 'accept-language' => 'de' },
        'no token, cookie or claim of the caller is left, and arguments stay';
    is_deeply [@{ $answer->{body}{headers} }{qw(x-api-key x-webauth-user)}], ['*' x length $SECRET, 'alice'],
        'an echo of the secret is masked, and a name is not';
    unlike to_json(get($alice, $_)), qr/s3cr3t/, "... also in the answer of /$_" for qw(moved php net);

    get($alice, 'x', 'b');
    ok last_headers()->{authorization} && !last_headers()->{'x-api-key'}, 'another API is as before';
    $alice->get('/a/x');
    ok !last_headers()->{'x-api-key'}, '... and so is a direct request';

    my $sent = $backend->requests;
    is get(caller_of($httpd, $_))->{error}, 'account_not_linked', "$_ has no key fit for a header" for qw(bob eve);
    is get(caller_of($httpd, $_), 'private')->{error}, 'forbidden', "the route's rules come first for $_"
        for qw(alice bob);
    is scalar $backend->requests, $sent, 'none of these was sent';
    ok $httpd->access_log(qr/\Akey=- sub=alice/, 1), "the access log has the caller's headers";
    unlike join('', $httpd->error_log, $httpd->access_log), qr/s3cr3t/, 'no log has the secret';
};

subtest 'a filled argument that is a secret' => sub {
    my $httpd = start(endpoint('/mcp', 'SezzleeTool a_get GET /a/{what}?api_key={api_key}&author={author} "Get"',
        "SezzleeArgument * api_key fill=$SECRET", 'SezzleeArgument * author fill=alice-and-bob'));
    my $alice = caller_of($httpd, 'alice');
    my $target = '/paged?api_key=' . '*' x 19 . '&author=alice-and-bob';
    my $page = get($alice, 'paged');
    is_deeply [$page->{headers}{Link}, $page->{body}{next}], ["<$target&page=2>; rel=next", $target],
        'is masked where the query is repeated, and other values are not';
    is get($alice, 'refused')->{message}, 'The key *************** has expired', '... and in an error';
};

subtest 'where the value comes from' => sub {
    my $httpd = start(<<~'CONF' . two_apis('SezzleeCredential a Authorization "token %{ENV:TOKEN}"',
        OIDCClaimPrefix Who-
        OIDCPassClaimsAs headers
        RewriteEngine On
        RewriteMap tokens txt:tokens
        CacheEnable disk /b
        CacheRoot ${ROOT}/tmp
        CacheQuickHandler Off
        <Location /a>
            RequestHeader set Who_sub root
            RewriteEngine On
            RewriteRule ^ - [E=TOKEN:${tokens:%{REMOTE_USER}}]
        </Location>
        <Location /b>
            AuthType None
            Require sezzlee-agent
        </Location>
        CONF
        'SezzleeCredential b X-WEBAUTH-USER %{REMOTE_USER}'),
        modules => [qw(rewrite cache cache_disk)], files => { tokens => "alice $SECRET\n" }, expect => [qr/AH00111/]);
    my ($alice, $bob) = map { caller_of($httpd, $_) } qw(alice bob);

    get($alice);
    is last_headers()->{authorization}, "token $SECRET", "a variable of the route's";
    is_deeply [grep { /who|oidc/ } keys %{ last_headers() }], [], 'claims go under any prefix, with - or _';
    is get($bob)->{error}, 'account_not_linked', 'a scheme with nothing after it is empty';
    is_deeply [map { get($_, 'cached', 'b')->{body}[0] } $alice, $bob], [qw(alice bob)],
        "a route with no login has the endpoint's user, and mod_cache does not share its answers";
};

subtest 'a front controller' => sub {
    my $httpd = start(<<~'CONF' . endpoint('/mcp', 'SezzleeOpenAPI api.json /app name=a',
        <Directory ${ROOT}/htdocs/app>
            AuthType Basic
            AuthName app
            AuthUserFile users
            Require valid-user
            Options +ExecCGI
            AddHandler cgi-script .cgi
            Action wrapped /app/index.cgi virtual
            AddHandler wrapped .page
            RewriteEngine On
            RewriteRule ^ - [E=HTTP_AUTHORIZATION:%{HTTP:Authorization}]
            RewriteRule ^[a-z]+$ index.cgi [L]
        </Directory>
        CONF
        'AuthType None', 'Require all granted', 'SezzleeCredential a Authorization "Bearer key-of-%{REMOTE_USER}"'),
        modules => [qw(rewrite cgid mime actions auth_basic authn_file)],
        files => { users => htpasswd('alice'), 'htdocs/app/index.cgi' => <<~'SH' });
        #!/bin/sh
        printf 'Content-Type: text/plain\n\n'
        env | grep 'Basic \|Bearer' | tr a-z A-Z
        SH
    my $alice = $httpd->client(headers => { basic_auth('alice') });

    is get($alice, $_)->{body}, "HTTP_AUTHORIZATION=BEARER KEY-OF-ALICE\n",
        "/$_ is checked as the caller at each redirect, and the program has only the API's credential"
        for qw(x x.page);
};

subtest 'token exchange' => sub {
    my $issuer = Sezzlee::Backend->start('*' => sub ($request, $) {
        my %form = map { split /=/ } split /&/, $request->{body};
        my $user = $request->{body} =~ /subject_token=[\w-]+[.]([\w-]+)/
            && decode_base64url($1) =~ /"sub":"(\w+)"/ && $1;
        my %reply = (access_token => "$form{audience}-$user-" . int(time * 1000), token_type => 'bearer',
            expires_in => $user eq 'brief' ? 0.05 : 600);
        sleep 0.3 if $user eq 'slow';
        return {
            bob => [400, {}, { error => 'invalid_grant', error_description => $form{subject_token} }],
            down => [503, {}, 'down'],
            odd => [200, {}, { %reply, access_token => "a\r\nX-Admin: 1" }],
        }->{$user} // [200, {}, \%reply];
    });
    my $httpd = start(<<~"CONF" . two_apis(map { "SezzleeTokenExchange $_ /token api-$_" } qw(a b)),
        <Location /token>
            ProxyPass @{[ $issuer->url('/') ]}
            Require expr "%{note:sezzlee-fetch} == '1'"
        </Location>
        <Location /a/private>
            Require all denied
        </Location>
        <If "-n req('X-Unchecked')">
            Require all granted
        </If>
        <Location /status>
            SetHandler sezzlee-status
            Require local
        </Location>
        CONF
        expect => [qr/SZ0411/]);
    my $token_for = sub (@call) { get(@call); return last_headers()->{authorization} };
    my $exchanges = sub ($work) { my $before = $issuer->requests; $work->(); return $issuer->requests - $before };

    my $subject = jwt($KEY, sub => 'alice');
    my $alice = $httpd->client(headers => { Authorization => "Bearer $subject" });
    is $exchanges->(sub { get($alice, 'private') }), 0, 'a refused call makes no exchange';
    like my $first = $token_for->($alice), qr/\ABearer api-a-alice-/, 'the API gets the exchanged token';
    unlike to_json(last_headers()), qr/\Q$subject\E|oidc/, "... and nothing of the caller's";
    is_deeply { map { split /=/ } split /&/, ($issuer->requests)[-1]{body} }, {
        grant_type => 'urn:ietf:params:oauth:grant-type:token-exchange', subject_token => $subject,
        subject_token_type => 'urn:ietf:params:oauth:token-type:access_token', audience => 'api-a',
    }, 'the form of RFC 8693';
    is $token_for->($alice), $first, 'the token is kept';
    like $token_for->($alice, 'x', 'b'), qr/api-b-alice/, '... for its audience';
    like $token_for->(caller_of($httpd, 'carol')), qr/api-a-carol/, '... and its caller';
    unlike to_json(get($alice)), qr/api-a-alice/, 'an echo of it is masked';
    get($alice, 'denied');
    isnt $token_for->($alice), $first, 'one that the API refuses is dropped';

    my $brief = caller_of($httpd, 'brief');
    is $exchanges->(sub { get($brief); sleep 0.05; get($brief) }), 2, 'none outlives its own expiry';
    my $lapsed = $httpd->client(headers => { bearer($KEY, sub => 'alice', exp => int(time) - 1), 'X-Unchecked' => 1 });
    is $exchanges->(sub { get($lapsed) for 1, 2 }), 2, "... or that of the caller's token";

    my $slow = caller_of($httpd, 'slow');
    is $exchanges->(sub {
        my @children = map { fork or POSIX::_exit(get($slow)->{status} == 200 ? 0 : 1) } 1 .. 8;
        is scalar(grep { waitpid $_, 0; !$? } @children), 8, 'eight calls at once succeed';
    }), 1, '... with one exchange';

    my $sent = $backend->requests;
    is get(caller_of($httpd, 'bob'))->{error}, 'account_not_linked', 'a refused exchange';
    is_deeply [@{ get(caller_of($httpd, $_)) }{qw(error retryable)}], ['backend_unavailable', Cpanel::JSON::XS::true],
        "a failed one ($_)" for qw(down odd);
    is scalar $backend->requests, $sent, 'none of these was sent';
    is $alice->request(POST => '/token', body => 'x')->{status}, 403, 'the path is closed to clients';

    my $metrics = $httpd->client->get('/status?metrics')->{body};
    like $metrics, qr/exchanges_total\S+"$_->[0]"} $_->[1]$/m, "counted as $_->[0]" for [refused => 1], [failed => 2];
    unlike $httpd->error_log . $httpd->client->get('/status')->{body}, qr/eyJ|api-a-alice/, 'no token is shown';
};

for my $case (
    ['SezzleeCredential c X-Key 1', qr/test.conf:5: no SezzleeOpenAPI line .* name=c/],
    ['SezzleeCredential a Content-Length 1', qr/cannot carry a credential/],
    ['SezzleeCredential a X-Key %{', qr/cannot parse the expression/],
    ['SezzleeTokenExchange a https://id.example/token a', qr/not a local path/],
    ["SezzleeTokenExchange a /token a\nSezzleeCredential a authorization 1", qr/test.conf:5 already gives a its/],
) {
    like Sezzlee::Httpd->new(files => { 'api.json' => $DOCUMENT }, config => two_apis($case->[0]))->check->{output},
        $case->[1], $case->[0] =~ s/\n/, /r;
}

done_testing;
