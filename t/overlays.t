# Vendors' documents, left untouched: named, overlaid, and split into variants.
use v5.36;

use Sezzlee::Backend ();
use Sezzlee::Fixtures qw(endpoint);
use Sezzlee::Httpd ();
use Sezzlee::Util qw(from_json);
use Test::More;

my %files = (
    'spec/shared/user.yaml' => "properties: {login: {type: string}}\n",
    'spec/shop/api.yaml' => <<~'YAML',
        openapi: 3.0.3
        info: {title: Shop}
        paths:
          /users:
            post:
              operationId: addUser
              requestBody: {content: {application/json: {schema: {$ref: ../shared/user.yaml}}}}
          /users/{name}:
            delete: {operationId: dropUser}
          /users/all:
            delete: {operationId: purgeUsers}
          /methods/{id}:
            post: {operationId: dispatch}
          /graphql:
            post:
              requestBody:
                content:
                  application/json:
                    schema:
                      required: [query]
                      properties: {query: {type: string}, variables: {type: object}}
          /rpc:
            post:
              requestBody:
                content:
                  application/json:
                    schema: {properties: {jsonrpc: {}, method: {}, params: {}}}
        YAML
    'agents.yaml' => <<~'YAML',
        overlay: 1.0.0
        info: {title: For agents, version: "1"}
        actions:
          - target: $.paths.*[?search(@.operationId, '^purge')]
            remove: true
          - target: $.paths['/methods/{id}'].post
            update:
              x-sezzlee:
                family:
                  parameter: id
                  members:
                    - {key: 12, name: count_orders, description: Count the orders}
          - target: $.paths['/graphql'].post
            update:
              x-sezzlee:
                variants:
                  - name: find_order
                    description: Find an order
                    annotations: {readOnlyHint: true}
                    arguments:
                      - name: query
                        hidden: {kind: constant, value: "query($n: Int!) { order(n: $n) { id } }"}
                    requestBody:
                      required: true
                      schema:
                        required: [variables]
                        properties:
                          variables: {required: [n], properties: {n: {type: integer}}}
          - target: $.paths['/rpc'].post
            update:
              x-sezzlee:
                arguments: [{name: jsonrpc, hidden: {kind: constant, value: "2.0"}}]
                family:
                  parameter: method
                  members:
                    - key: price.set
                      name: set_price
                      description: Set a price
                      requestBody: {schema: {properties: {params: {type: array}}}}
        YAML
);

sub site (@options) {
    return "ProxyPass /api/ \${BACKEND}/\n" . endpoint('/mcp',
        "SezzleeOpenAPI spec/shop/api.yaml /api name=shop root=spec @options");
}

my $backend = Sezzlee::Backend->start;
my $httpd = Sezzlee::Httpd->start(modules => [qw(proxy proxy_http)],
    define => { BACKEND => $backend->url }, files => \%files, config => site('overlay=agents.yaml'));
my $client = $httpd->client;

sub sent ($tool, $arguments) {
    my $answer = $client->invoke($tool => $arguments);
    return $answer->{error} // from_json($answer->{body}{body});
}

is_deeply [sort keys $client->visible->%*],
    [qw(shop_add_user shop_count_orders shop_drop_user shop_find_order shop_set_price)],
    'the overlay removes one operation and splits three';
is sent(shop_drop_user => { name => 'all' }), 'invalid_path_type',
    '... and no value reaches the removed one';
is_deeply sent(shop_add_user => { login => 'ann' }), { login => 'ann' },
    'root= lets a reference leave the directory';

is $client->invoke(shop_count_orders => {})->{body}{path}, '/methods/12',
    "a member's key fills the path";
is sent(shop_count_orders => { id => 99 }), 'unknown_argument', '... and the agent cannot';
is sent(shop_dispatch => { id => 99 }), 'unknown_tool', 'the dispatcher is no tool';

is_deeply sent(shop_find_order => { variables => { n => 7 } }),
    { query => 'query($n: Int!) { order(n: $n) { id } }', variables => { n => 7 } },
    'a GraphQL variant sends its query with the variables';
is sent(shop_find_order => { variables => { n => 7 }, query => 'mutation { drop }' }),
    'unknown_argument', '... and no other query';
is_deeply sent(shop_set_price => { params => [1, 2] }),
    { jsonrpc => '2.0', method => 'price.set', params => [1, 2] },
    'an RPC member sends its method';

$httpd->put('agents.yaml', $files{'agents.yaml'} =~ s/\^purge/^wipe/r);
like $httpd->check->{output}, qr{agents\.yaml\#/actions/0: .* matches nothing},
    'a target that matches nothing stops start-up';

my $twice = Sezzlee::Httpd->new(
    files => { 'api.yaml' => "openapi: 3.0.3\npaths: {/a: {get: {operationId: a}}, /b: broken}\n",
        'mend.yaml' => "overlay: 1.0.0\ninfo: {title: t, version: '1'}\nactions: [{target: \"\$.paths['/b']\", remove: true}]\n" },
    config => endpoint('/mcp', 'SezzleeOpenAPI api.yaml /x name=x overlay=mend.yaml', 'SezzleeOpenAPI api.yaml /y name=y'));
like $twice->check->{output}, qr/the path is left out/, 'a fault that an overlay mends is still reported where there is none';

done_testing;
