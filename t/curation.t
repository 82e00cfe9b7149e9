# What an operator leaves out, renames and fills, seen from a real server.
use v5.36;

use Sezzlee::Backend ();
use Sezzlee::Fixtures qw(basic_auth endpoint htpasswd);
use Sezzlee::Httpd ();
use Sezzlee::Util qw(from_json);
use Test::More;

my $document = <<~'YAML';
    openapi: 3.0.3
    servers: [{url: /api}]
    components:
      securitySchemes:
        key: {type: apiKey, in: query, name: api_key}
    paths:
      /admin/users:
        get: {operationId: listUsers}
      /internal:
        get: {operationId: internal, x-sezzlee: {tool: false}}
      /orders:
        get:
          operationId: listOrders
          parameters:
            - {name: tenant, in: query, required: true, schema: {type: string}}
            - {name: q, in: query, schema: {type: string}}
            - {name: debug, in: query, schema: {type: boolean}}
            - {name: v, in: query, schema: {type: number}}
            - {name: filter, in: query, schema: {type: object}}
          x-sezzlee:
            searchTerms: [purchases]
            arguments: [{name: v, hidden: {kind: constant, value: 2.50}}]
        post:
          operationId: createOrder
          parameters: [{name: tenant, in: query, schema: {type: string}}]
          requestBody:
            required: true
            content:
              application/json:
                schema:
                  properties: {tenant: {type: string}, item: {type: string}}
        delete: {operationId: deleteOrders}
    YAML

my $backend = Sezzlee::Backend->start;
my $httpd = Sezzlee::Httpd->start(
    modules => [qw(proxy proxy_http auth_basic authn_file)],
    define => { BACKEND => $backend->url },
    files => { users => htpasswd('alice'), 'api.yaml' => $document },
    expect => [qr/SZ\d+/],
    config => <<~'CONF');
    ProxyPass /api/ ${BACKEND}/
    <Location /mcp>
        SetHandler sezzlee
        AuthType Basic
        AuthName test
        AuthUserFile ${ROOT}/users
        Require valid-user
        SezzleeOpenAPI api.yaml
        SezzleeTool add_note POST /api/notes "Add a note"
        SezzleeExclude path=/admin/*
        SezzleeExclude method=DELETE name=*_orders
        SezzleeArgument * tenant fill=%{REMOTE_USER}
        SezzleeArgument list_* q as=text
        SezzleeArgument list_* debug omit
        SezzleeArgument add_note body.author fill=%{REMOTE_USER}
    </Location>
    <Location /open>
        SetHandler sezzlee
        SezzleeListMode direct
        SezzleeOpenAPI api.yaml
        SezzleeInclude name=list_orders
        SezzleeArgument list_orders tenant fill=%{REMOTE_USER}
    </Location>
    CONF
my $alice = $httpd->client(headers => { basic_auth('alice') });

sub last_request { return ($backend->requests)[-1] }

is_deeply [sort keys $alice->visible->%*], [qw(add_note create_order list_orders)],
    'excluded operations are not listed';
is $alice->invoke($_ => {})->{error}, 'unknown_tool', "... and $_ cannot be called"
    for qw(list_users delete_orders internal);

is_deeply [sort keys $alice->load('list_orders')->{inputSchema}{properties}->%*],
    [qw(filter text)], 'hidden and filled arguments leave the schema';
is_deeply $alice->search($_)->{results}, [], "... and $_ leaves the index"
    for qw(tenant debug);
is $alice->search('purchases')->{results}[0]{name}, 'list_orders', 'search terms count';

$alice->invoke(list_orders => { text => 'a b' });
is last_request()->{target}, '/orders?tenant=alice&q=a%20b&v=2.50',
    'fills, new names and constants go out under their wire names';

$alice->invoke(create_order => { body => { item => 'tea' } });
is last_request()->{target}, '/orders?tenant=alice', 'a name is filled in the query';
is_deeply from_json(last_request()->{body}), { item => 'tea', tenant => 'alice' },
    '... and in the body';

$alice->invoke(add_note => { body => { text => 'hi' } });
is_deeply from_json(last_request()->{body}), { author => 'alice', text => 'hi' },
    'a member is filled into a free-form body';

my $sent = () = $backend->requests;
for my $case (
    [list_orders => '{"tenant":"bob"}'],
    [list_orders => '{"ten\u0061nt":"bob"}'],
    [list_orders => '{"q":"x"}'],
    [list_orders => '{"debug":true}'],
    [list_orders => '{"v":1}'],
    [list_orders => '{"filter":{"tenant":"bob"}}'],
    [list_orders => '{"filter":{"api_key":"k"}}'],
    [create_order => '{"body":{"tenant":"bob"}}'],
    [create_order => '{"body":{"Tenant":"bob"}}'],
    [add_note => '{"body":{"author":"bob"}}'],
    [add_note => '{"body":[{"author":"bob"}]}'],
    )
{
    my ($name, $arguments) = @$case;
    is $alice->invoke($name => \$arguments)->{error}, 'unknown_argument',
        "$name refuses $arguments";
}
is $alice->invoke(add_note => { body => ['text'] })->{error},
    'invalid_type', 'an item with a filled member must be an object';

my $anyone = $httpd->client(endpoint => '/open');
my $tools = $anyone->rpc('tools/list')->{json}{result}{tools};
is_deeply [grep { $_ ne 'read_result' } map { $_->{name} } @$tools], ['list_orders'],
    'another endpoint has its own selection';
is $anyone->call(list_orders => {})->{answer}{error}, 'internal_error', 'an empty fill refuses the call';
is scalar(() = $backend->requests), $sent, 'no refused call was sent';

for my $case (
    ['SezzleeExclude tag=none', qr/matches no operation/],
    ['SezzleeInclude verb=GET', qr/does not start with name=/],
    ['SezzleeArgument none tenant omit', qr/matches no tool/],
    ['SezzleeArgument * tennant omit', qr/has an argument "tennant"/],
    ['SezzleeArgument * q allow=slashes', qr/allow= takes segments, .* not 'slashes'/],
    ['SezzleeArgument * q allow=segments,encoded-slash', qr/not both/],
    ['SezzleeTool a GET /a/{id:int} A', qr/"int" is not one of the types/],
    )
{
    my ($line, $cause) = @$case;
    my $check = Sezzlee::Httpd->new(files => { 'api.yaml' => $document },
        config => endpoint('/mcp', 'SezzleeOpenAPI api.yaml', $line))->check;
    ok !$check->{ok}, "httpd -t refuses $line";
    like $check->{output}, qr/(?:test\.conf:4: |line 4 of).*$cause/s, '... with its line and cause';
}

done_testing;
