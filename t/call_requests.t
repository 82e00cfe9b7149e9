# What a backend receives, for the requests that other gateways get wrong.
use v5.36;

use Sezzlee::Backend ();
use Sezzlee::Httpd ();
use Sezzlee::Util qw(from_json);
use Test::More;

my $backend = Sezzlee::Backend->start;
my $httpd = Sezzlee::Httpd->start(
    modules => [qw(proxy proxy_http remoteip)],
    define => { BACKEND => $backend->url },
    expect => [qr/AH01630/],
    files => { 'api.yaml' => <<~'YAML' },
        openapi: 3.0.3
        info: {title: Shop, version: "1"}
        servers: [{url: /v1}]
        x-id: &id {name: id, in: path, required: true, schema: {type: string}}
        x-file: &file {type: string, format: binary}
        paths:
          /items/{id}:
            parameters: [*id]
            get:
              operationId: get_item
              parameters:
                - {name: n, in: query, schema: {type: integer}}
                - {name: csv, in: query, explode: false, schema: {type: array, items: {}}}
                - {name: tag, in: query, schema: {type: array, items: {}}}
                - {name: filter, in: query, style: deepObject, schema: {type: object}}
                - {name: X-Note, in: header, schema: {type: string}}
                - {name: theme, in: cookie, schema: {type: string}}
            put:
              operationId: put_item
              requestBody:
                content: {application/json: {schema: {type: object, properties: {id: {type: integer}}}}}
          /items:
            post:
              operationId: add_item
              parameters: [{name: dry, in: query, schema: {type: boolean}}]
              requestBody:
                content:
                  application/json:
                    schema:
                      allOf:
                        - {type: object, properties: {n: {type: number}}}
                        - {type: object, properties: {size: {type: string, enum: [S], nullable: true}}}
            put:
              operationId: put_items
              requestBody:
                content: {application/json: {schema: {type: array, items: {type: integer}}}}
            patch:
              operationId: rename_items
              requestBody:
                content: {application/merge-patch+json: {schema: {type: string}}}
          /form:
            post:
              operationId: post_form
              requestBody:
                content:
                  application/x-www-form-urlencoded:
                    schema: {type: object, properties: {name: {type: string}, card: {type: object}}}
            put:
              operationId: put_parts
              requestBody:
                content:
                  multipart/form-data:
                    schema: {type: object, properties: {name: {type: string}, photo: *file}}
          /blob:
            put:
              operationId: put_blob
              requestBody:
                content: {application/octet-stream: {schema: *file}}
            post:
              operationId: post_xml
              requestBody:
                content: {application/xml: {schema: {type: object}}}
        YAML
    config => <<~'CONF');
    ProxyPass /v1/ ${BACKEND}/v1/
    RemoteIPHeader X-Forwarded-For
    <Location /v1/>
        Require ip 127.0.0.1
    </Location>
    <Location /mcp>
        SetHandler sezzlee
        SezzleeOpenAPI api.yaml
    </Location>
    CONF
my $client = $httpd->client(headers => { Cookie => 'session=s' });

sub sent ($tool, $arguments) {
    my $answer = $client->invoke($tool, \$arguments);
    return $answer->{body} // { error => $answer->{error} };
}

sub summary ($request) {
    return $request->{error} // join ' ', grep { length } $request->{method},
        $request->{target}, $request->{headers}{'content-type'}, $request->{body};
}

for my $case (
    [get_item => '{"id":42}', 'GET /v1/items/42'],
    [get_item => '{"id":"x?z#y"}', 'GET /v1/items/x%3Fz%23y'],
    [get_item => '{"id":"../other"}', 'invalid_path_type'],
    [get_item => '{"id":"x/y"}', 'invalid_path_type'],
    [get_item => '{"id":""}', 'invalid_path_type'],
    [get_item => '{}', 'missing_path_parameter'],
    [get_item => '{"id":21000000,"n":9007199254740993}',
        'GET /v1/items/21000000?n=9007199254740993'],
    [get_item => '{"id":1,"tag":["a","b"],"csv":["a","b"]}',
        'GET /v1/items/1?csv=a,b&tag=a&tag=b'],
    [get_item => '{"id":1,"filter":{"eq":"v"}}', 'GET /v1/items/1?filter%5Beq%5D=v'],
    [add_item => '{"dry":true,"n":19.990,"size":null}',
        'POST /v1/items?dry=true application/json {"n":19.990,"size":null}'],
    [add_item => '{}', 'POST /v1/items'],
    [put_item => '{"id":"a","body":{"id":2}}', 'PUT /v1/items/a application/json {"id":2}'],
    [put_items => '{"body":[1,2]}', 'PUT /v1/items application/json [1,2]'],
    [put_items => '{"body":"[1,2]"}', 'PUT /v1/items application/json [1,2]'],
    [put_items => '{"body":"{}"}', 'invalid_type'],
    [put_item => '{"id":"a","body":"{\\"id\\":2}"}', 'PUT /v1/items/a application/json {"id":2}'],
    [get_item => '{"id":"[1]","filter":"{\\"eq\\":1}"}', 'GET /v1/items/%5B1%5D?filter%5Beq%5D=1'],
    [put_blob => '{"body":"{\\"text\\":\\"a\\"}"}', 'PUT /v1/blob application/octet-stream a'],
    [rename_items => '{"body":"{}"}', 'PATCH /v1/items application/merge-patch+json "{}"'],
    [rename_items => '{"body":"x"}', 'PATCH /v1/items application/merge-patch+json "x"'],
    [post_form => '{"name":"a b","card":{"n":4}}',
        'POST /v1/form application/x-www-form-urlencoded card%5Bn%5D=4&name=a%20b'],
    [put_blob => '{"body":{"base64":"AP8K"}}',
        "PUT /v1/blob application/octet-stream \x00\xFF\n"],
    [post_xml => '{"body":"<a/>"}', 'POST /v1/blob application/xml <a/>'],
    )
{
    my ($tool, $arguments, $expected) = @{$case};
    is summary(sent($tool, $arguments)), $expected, "$tool $arguments";
}

my $parts = sent(put_parts => '{"name":"a","photo":{"base64":"AP8K","name":"p.png"}}');
my ($boundary) = $parts->{headers}{'content-type'} =~ m{\Amultipart/form-data; boundary=(.+)};
is $parts->{body}, join("\r\n",
    "--$boundary", 'Content-Disposition: form-data; name="name"', '', 'a',
    "--$boundary", 'Content-Disposition: form-data; name="photo"; filename="p.png"',
    'Content-Type: application/octet-stream', '', "\x00\xFF\n", "--$boundary--", ''),
    'a multipart body';

my $headers = sent(get_item => '{"id":1,"X-Note":"hi","theme":"dark"}')->{headers};
is_deeply [@{$headers}{qw(x-note cookie)}], ['hi', 'theme=dark; session=s'],
    "arguments join the caller's headers and cookies";
is_deeply [grep { /^(?:mcp|content)-/ } keys %{$headers}], [],
    "... less the MCP message's own";

my $relayed = $client->with(headers => { Connection => 'X-Forwarded-For', 'X-Forwarded-For' => '192.0.2.1' });
is_deeply [$relayed->invoke(get_item => { id => 1 })->{status}, $relayed->get('/v1/items/1')->{status}],
    [403, 403], 'a header that Connection names still counts for httpd';
is $client->with(headers => { Connection => 'X-Hop', 'X-Hop' => 1 })
    ->invoke(get_item => { id => 1 })->{body}{headers}{'x-hop'}, undef, '... and ends at the proxy';

my $many = '{"id":"a","body":{' . join(',', map { qq{"k$_":$_} } 1 .. 100_000) . '}}';
sent(put_item => $many);
is from_json(($backend->requests)[-1]{body})->{k100000}, 100_000,
    'a body of very many members arrives whole';

done_testing;
