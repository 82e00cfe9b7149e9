# A call does only what was asked: what its arguments may not reach, seen from
# a real server.
use v5.36;

use Sezzlee::Backend ();
use Sezzlee::Httpd ();
use Sezzlee::Util qw(from_json);
use Test::More;

my $backend = Sezzlee::Backend->start;
my $httpd = Sezzlee::Httpd->start(
    modules => [qw(proxy proxy_http remoteip rewrite mime)],
    define => { BACKEND => $backend->url },
    expect => [qr/SZ0101: .* says who calls/, qr/SZ0190/, qr/AH01630/],
    files => { 'htdocs/old/.keep' => '', 'api.yaml' => <<~'YAML' },
        openapi: 3.0.3
        servers: [{url: /api}]
        x-closed: &closed [{name: tenant, in: query}, {name: debug, in: query}]
        paths:
          /users/{id}:
            get: {operationId: get_user}
          /users/export:
            get: {operationId: export_users}
          /files/{path}:
            get: {operationId: get_file}
          /groups/{id}:
            get: {operationId: get_group}
          /{name=shelves/*}/books:
            get: {operationId: list_books}
          /items/{id}:
            get: {operationId: get_item, parameters: *closed}
          /escaped/{id}:
            get: {operationId: get_escaped, parameters: *closed}
          /pages/{id}:
            servers: [{url: /old}]
            get: {operationId: get_page, parameters: *closed}
          /me:
            get:
              operationId: me
              parameters:
                - {name: X-Remote-User, in: header}
                - {name: X_WEBAUTH_USER, in: header, required: true}
                - {name: OIDC_CLAIM_sub, in: header}
                - {name: Peer-Address, in: header}
                - {name: JSESSIONID, in: cookie}
                - {name: X-User-Id, in: header}
                - {name: X-Auth-Request-Email, in: header}
                - {name: X-Page-Token, in: header}
                - {name: prefs, in: cookie, schema: {type: object}}
          /orders:
            delete:
              operationId: delete_orders
              parameters:
                - {name: state, in: query, required: true, schema: {enum: [open, closed]}}
                - {name: v, in: query, required: true, schema: {default: 2}}
            post:
              operationId: add_orders
              requestBody:
                content:
                  application/json:
                    schema: {type: array, items: {properties: {tenant: {}, n: {type: integer}}}}
          /media:
            post:
              operationId: upload
              requestBody:
                content:
                  multipart/form-data:
                    schema: {properties: {file: {type: string, format: binary}}}
        YAML
    config => <<~'CONF');
    AddType image/avif .avif
    AddOutputFilter BYTERANGE .avif
    RemoteIPHeader Peer-Address
    AllowEncodedSlashes NoDecode
    RewriteEngine On
    RewriteRule ^/api/items/([^/]+)$ ${BACKEND}/?route=items&id=$1 [P,QSA]
    RewriteRule ^/api/escaped/([^/]+)$ ${BACKEND}/?id=$1 [P,QSA,B]
    <Directory ${ROOT}/htdocs/old>
        RewriteEngine On
        RewriteRule ^pages/([^/]+)$ /api/page?id=$1 [QSA]
    </Directory>
    ProxyPass /api/ ${BACKEND}/ nocanon
    <Location /api/files/private>
        Require all denied
    </Location>
    <Location /mcp>
        SetHandler sezzlee
        SezzleeOpenAPI api.yaml
        SezzleeExclude name=export_users
        SezzleeArgument get_file path allow=segments
        SezzleeArgument get_group id allow=encoded-slash,semicolon
        SezzleeArgument * tenant fill=acme
        SezzleeArgument * debug omit
        SezzleeArgument me X-User-Id allow=identity
        SezzleeArgument me X-Auth-Request-Email fill=a@example.org
    </Location>
    CONF
my $client = $httpd->client;

for my $case (
    [get_user => { id => 'Export' }, 'invalid_path_type'],
    [get_user => { id => 'export;' }, 'invalid_path_type'],
    [get_user => { id => '7/secrets' }, 'invalid_path_type'],
    [get_user => { id => 'exporter' }, '/users/exporter'],
    [get_file => { path => 'docs/a b.md' }, '/files/docs/a%20b.md'],
    [get_file => { path => 'private/key' }, 'forbidden'],
    [get_group => { id => 'a/b;c' }, '/groups/a%2Fb%3Bc'],
    [list_books => { name => 'shelves/7' }, '/shelves/7/books'],
    [get_item => { id => 7 }, '/?route=items&id=7&tenant=acme'],
    [get_item => { id => '7&debug=1' }, 'unknown_argument'],
    [get_item => { id => '7&route=admin' }, 'bad_request'],
    [get_item => { id => '7#' }, 'bad_request'],
    [get_page => { id => 7 }, '/page?id=7&tenant=acme'],
    [get_page => { id => '7#' }, 'bad_request'],
    [get_escaped => { id => 'R&D#' }, '/?id=R%26D%23&tenant=acme'],
    [get_user => { id => 'R&D#' }, '/users/R%26D%23'],
    [delete_orders => {}, 'missing_argument'],
    [delete_orders => { state => 'close' }, 'invalid_value'],
    [delete_orders => { state => 'open' }, '/orders?state=open&v=2'],
    [add_orders => { body => [{ n => 'x' }] }, 'invalid_value'],
    [me => { prefs => { PHPSESSID => 'x' } }, 'unknown_argument'],
    )
{
    my ($tool, $arguments, $expected) = @{$case};
    my $before = () = $backend->requests;
    my $answer = $client->invoke($tool, $arguments);
    my $sent = (() = $backend->requests) - $before;
    is_deeply [$answer->{error} // $answer->{body}{target}, $sent], [$expected, $expected =~ m{\A/} ? 1 : 0],
        "$tool @{[ %{$arguments} ]}" =~ s/\(0x\w+\)//r =~ s/#/\\#/r;
}
like $client->invoke(get_item => { id => 'R&D' })->{message}, qr/B flag/,
    'a value that a rewrite would break apart gets the remedy';

is_deeply from_json($client->invoke(add_orders => { body => [{ n => 1 }, {}] })->{body}{body}),
    [{ n => 1, tenant => 'acme' }, { tenant => 'acme' }], 'a fill covers each item';

is_deeply [sort keys $client->load('me')->{inputSchema}{properties}->%*],
    [qw(X-Page-Token X-User-Id prefs)], 'identity is no argument';
is $client->invoke(me => { $_ => 'admin' })->{error}, 'unknown_argument', "... and $_ cannot be sent"
    for qw(X-Remote-User X_WEBAUTH_USER OIDC_CLAIM_sub Peer-Address JSESSIONID);
my $headers = $client->with(headers => { 'X-Remote-User' => 'alice' })
    ->invoke(me => { 'X-User-Id' => 7 })->{body}{headers};
is_deeply [@{$headers}{qw(x-remote-user x-user-id x-auth-request-email)}], ['alice', 7, 'a@example.org'],
    "... while the caller's own, an allowed one and a filled one go out";

like $client->invoke(upload => { file => { base64 => 'AP8K', name => 'a.b.AVIF' } })->{body}{body},
    qr{Content-Type: image/avif\r\n}, "a file's type comes from httpd's table";

done_testing;
