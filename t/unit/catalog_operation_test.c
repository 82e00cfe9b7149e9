/* Routes, parameters, bodies and responses of operations. */
#include "catalog_support.h"

static const sz_argument *of_t(const char *name)
{
    return argument(tool("t")->arguments, name);
}

/* The tool "t" at /t/{id}. */
static const char *operation(const char *members)
{
    return CAT("openapi: 3.2.0\npaths: {'/t/{id}': {post: {operationId: t, ",
               members, "}}}\n");
}

static const char *with_body(const char *content)
{
    return operation(
        CAT("requestBody: {required: true, content: {", content, "}}"));
}

TEST(the_server_gives_only_its_path)
{
    static const char *const cases[][2] = {
        {"url: 'https://example.com:8443/v1/?a#b'", "/v1/a"},
        {"url: 'https://example.com'", "/a"},
        {"url: //example.com/v1", "/v1/a"},
        {"url: example.com/v1", "/v1/a"},
        {"url: 'localhost:80'", "/a"},
        {"url: /api/v1", "/api/v1/a"},
        {"url: ./api", "/api/a"},
        {"url: v1.2", "/v1.2/a"},
        {"url: /", "/a"},
        {"url: '{{host}}/v1'", "/v1/a"},
        {"url: '{s}://{h}/{v}/my api', variables: {s: {default: http}, v: "
         "{default: 1.0}}",
         "/1.0/my%20api/a"},
        {"url: '{u}/{v}', variables: {u: {default: 'http://h/x'}, v: {enum: "
         "[y]}}",
         "/x/y/a"}};

    for (apr_size_t i = 0; i < SZ_COUNT_OF(cases); i++) {
        load(CAT(V3 "servers: [{", cases[i][0], "}]\npaths: {/a: {get: {}}}"));
        assert_string_equal(tool("get_a")->path, cases[i][1]);
    }
    plan_document(V3 "servers: [{url: '/{v}'}]\npaths: {/a: {get: {}}}");
    assert_string_equal(build(), "");
    assert_like(join(catalog->warnings), "*give SezzleeOpenAPI a base path");
}

TEST(nearer_servers_and_the_base_path_override)
{
    load(V3 "servers: [{url: /doc}]\n"
            "paths: {/a: {servers: [{url: /item}], get: {}, "
            "put: {servers: [{url: /own}]}}}");
    assert_string_equal(tool("get_a")->path, "/item/a");
    assert_string_equal(tool("put_a")->path, "/own/a");

    APR_ARRAY_IDX(plan.documents, 0, sz_document_source).base_path = "/api/";
    assert_builds();
    assert_string_equal(tool("put_a")->path, "/api/a");
    APR_ARRAY_IDX(plan.documents, 0, sz_document_source).base_path =
        "http://h/";
    assert_like(build(), "conf:1: the base path \"http://h/\" is not a path*");
}

TEST(paths_are_encoded_and_may_hold_a_query)
{
    load(V3 "paths: {'/caf\xC3\xA9 %41%/{key+}?acl&q={q}&a=b c#one': {get: {"
            "operationId: t, parameters: [{name: gone, in: path}, {name: '', "
            "in: query}]}}}");
    assert_string_equal(tool("t")->path, "/caf%C3%A9%20%41%25/{key}");
    assert_string_equal(tool("t")->fixed_query, "acl&a=b%20c");
    assert_string_equal(parameters("t"), "key: string (required), q: string");
    assert_int_equal(of_t("key")->allows, SZ_ALLOW_SEGMENTS);
}

TEST(paths_may_be_written_as_a_router_has_them)
{
    load(V3 "paths: {'/{id:[0-9]+}/{n:int}/{dc:title}{?q,page}': {parameters: "
            "[{name: id, in: path, schema: {type: integer}}], get: {"
            "operationId: t, parameters: [{name: n, in: path}, "
            "{name: 'dc:title', in: path}, {name: q, in: query}]}}}");
    assert_string_equal(tool("t")->path, "/{id}/{n}/{dc:title}");
    assert_null(tool("t")->fixed_query);
    assert_like(parameters("t"),
                "id: integer (required), n: *, dc_title: *, q: any");
}

TEST(parameters_keep_order_style_and_wire_name)
{
    load(
        "openapi: 3.2.0\n"
        "paths:\n"
        "  /t/{id}:\n"
        "    parameters: [{name: z, in: query}, {name: ID, in: header}]\n"
        "    query:\n"
        "      operationId: t\n"
        "      parameters:\n"
        "      - {name: id, in: query, style: deepObject}\n"
        "      - {name: id, in: path, style: matrix, schema: {format: uuid}}\n"
        "      - {name: id, in: cookie, style: cookie}\n"
        "      - {name: id, in: header, explode: true}\n"
        "      - {name: z, in: query, required: true, explode: false,\n"
        "         allowReserved: true, description: Z, schema: {type: array}}\n"
        "      - {name: j, in: query, content: {application/json: {}}}\n");
    assert_string_equal(parameters("t"),
                        "z: array (required), id_header: any, id_query: any, "
                        "id: any (required), id_cookie: any, j: any");
    assert_string_equal(tool("t")->method, "QUERY");
    assert_string_equal(of_t("id_query")->wire_name, "id");
    assert_int_equal(of_t("id_query")->style, SZ_STYLE_DEEP_OBJECT);
    assert_int_equal(of_t("id")->style, SZ_STYLE_MATRIX);
    assert_int_equal(of_t("id_cookie")->style, SZ_STYLE_COOKIE);
    assert_true(of_t("id_header")->explode && of_t("z")->allow_reserved);
    assert_false(of_t("z")->explode || of_t("id")->explode);
    assert_int_equal(of_t("j")->style, SZ_STYLE_CONTENT);
    assert_string_equal(of_t("j")->media_type, "application/json");
    assert_string_equal(of_t("id")->sample,
                        "00000000-0000-0000-0000-000000000000");
    assert_string_equal(text_at(input("t", "z"), "description"), "Z");
}

TEST(identity_is_never_an_argument)
{
    load(CAT(
        operation(
            "parameters: [{name: authorization, in: header}, "
            "{name: X_Forwarded_For, in: header}, {name: Host, in: header}, "
            "{name: X-HTTP-Method-Override, in: header}, "
            "{name: Content-Length, in: header}, {name: _method, in: query}, "
            "{name: x-key, in: header}, {name: key, in: query}, "
            "{name: key, in: header}], requestBody: {content: "
            "{multipart/form-data: {schema: {properties: {_method: {}}}}}}"),
        "components: {securitySchemes: {a: {in: header, name: X-Key}, "
        "b: {in: query, name: key}, c: {in: cookie, name: sid}}}"));
    assert_string_equal(parameters("t"), "key: any, id: string (required)");
    assert_int_equal(of_t("key")->place, SZ_IN_HEADER);
    assert_int_equal(of_t("sid")->source, SZ_FROM_NOWHERE);
    assert_true(of_t("sid")->is_credential);
}

TEST(an_object_body_becomes_fields)
{
    load(with_body("application/xml: {}, application/json: {schema: {allOf: ["
                   "{properties: {b: {type: string}}, required: [b]}, "
                   "{properties: {a: {type: integer}}, required: [c]}], "
                   "oneOf: [{required: [a]}, {required: [b]}]}}"));
    assert_string_equal(parameters("t"),
                        "id: string (required), b: string "
                        "(required), a: integer, c: any (required)");
    assert_int_equal(of_t("a")->place, SZ_IN_BODY_FIELD);
    assert_int_equal(tool("t")->body_kind, SZ_BODY_JSON);
    assert_false(tool("t")->body_open);

    load(operation(
        "requestBody: {content: {application/merge-patch+json: {schema: "
        "{required: [a], properties: {a: {}}, additionalProperties: {}}}}}"));
    assert_string_equal(parameters("t"), "id: string (required), a: any");
    assert_like(text_at(definition("t"), "inputSchema/description"),
                "*needs: a");
    assert_string_equal(tool("t")->body_media_type,
                        "application/merge-patch+json");
    assert_true(tool("t")->body_open);

    load(with_body("application/json: {schema: {anyOf: [{properties: {a: {}}}, "
                   "{type: 'null'}]}}"));
    assert_int_equal(of_t("a")->place, SZ_IN_BODY_FIELD);
}

TEST(any_other_body_is_one_argument)
{
    static const char *const cases[][2] = {
        {"{type: array}", "array"},
        {"{type: integer}", "integer"},
        {"{type: object}", "object"},
        {"{oneOf: [{properties: {a: {}}}, {properties: {b: {}}}]}", "object"},
        {"{properties: {id: {}, a: {}}}", "object"}};

    for (apr_size_t i = 0; i < SZ_COUNT_OF(cases); i++) {
        load(with_body(CAT("application/json: {schema: ", cases[i][0], "}")));
        assert_string_equal(
            parameters("t"),
            CAT("id: string (required), body: ", cases[i][1], " (required)"));
        assert_int_equal(of_t("body")->place, SZ_IN_BODY);
    }
    assert_int_equal(of_t("body")->fields.count, 2);

    load(operation("parameters: [{name: body, in: query}], "
                   "requestBody: {content: {application/json: {}}}"));
    assert_string_equal(parameters("t"),
                        "body_query: any, id: string (required), body: any");
}

TEST(the_media_type_decides_the_kind_of_body)
{
    static const struct {
        const char *content;
        sz_body_kind kind;
        const char *media_type;
    } cases[] = {
        {"text/plain: {}, multipart/form-data: {}, "
         "application/x-www-form-urlencoded: {}",
         SZ_BODY_FORM, "application/x-www-form-urlencoded"},
        {"text/plain: {}, 'multipart/form-data; boundary=x': {}",
         SZ_BODY_MULTIPART, "multipart/form-data"},
        {"application/*+json: {}, text/json: {}", SZ_BODY_JSON, "text/json"},
        {"application/*+json: {}", SZ_BODY_JSON, "application/json"},
        {"'*/*': {schema: {type: object}}", SZ_BODY_JSON, "application/json"},
        {"'*/*': {}", SZ_BODY_RAW, "application/octet-stream"},
        {"\"a/b\\r\\nX: 1\": {}", SZ_BODY_RAW, "application/octet-stream"},
        {"image/png: {}, text/*: {}", SZ_BODY_TEXT, "text/plain"},
        {"application/yaml: {schema: {type: object}}", SZ_BODY_TEXT,
         "application/yaml"},
        {"application/octet-stream: {schema: {type: string}}", SZ_BODY_RAW,
         "application/octet-stream"}};

    for (apr_size_t i = 0; i < SZ_COUNT_OF(cases); i++) {
        load(with_body(cases[i].content));
        assert_int_equal(tool("t")->body_kind, cases[i].kind);
        assert_string_equal(tool("t")->body_media_type, cases[i].media_type);
        assert_int_equal(of_t("body")->is_file, cases[i].kind == SZ_BODY_RAW);
    }
    load(with_body("application/xml: {schema: {properties: {a: {}}}}"));
    assert_json(input("t", "body"),
                "{'type':'string','contentMediaType':'application/xml',"
                "'contentSchema':{'properties':{'a':{}}}}");
}

TEST(form_fields_have_their_encoding)
{
    load(with_body("application/x-www-form-urlencoded: {schema: {properties: "
                   "{a: {type: array}, b: {type: object}, c: {type: object}, "
                   "d: {type: array}}}, encoding: {c: {contentType: "
                   "application/json}, d: {style: pipeDelimited}}}"));
    assert_true(of_t("a")->style == SZ_STYLE_FORM && of_t("a")->explode);
    assert_int_equal(of_t("b")->style, SZ_STYLE_DEEP_OBJECT);
    assert_int_equal(of_t("c")->style, SZ_STYLE_CONTENT);
    assert_int_equal(of_t("d")->style, SZ_STYLE_PIPE_DELIMITED);

    load(with_body(
        "multipart/form-data: {schema: {properties: {id: {}, "
        "a: {anyOf: [{type: string, format: binary}, {type: 'null'}]}, "
        "b: {items: {contentMediaType: image/png}}, c: {}}}, "
        "encoding: {c: {contentType: 'image/png, image/gif'}}}"));
    sz_arguments fields = of_t("body")->fields;
    assert_true(argument(fields, "a")->is_file
                && argument(fields, "c")->is_file);
    assert_false(argument(fields, "id")->is_file);
    assert_int_equal(argument(fields, "b")->types, SZ_JSON_ARRAY);
    assert_string_equal(argument(fields, "c")->media_type, "image/png");
    assert_json(input("t", "body/properties/b/items/properties/base64/type"),
                "'string'");
}

TEST(swagger_2_gives_the_same_model)
{
    load(V3
         "servers: [{url: /v1}]\n"
         "paths: {/t: {put: {parameters: [{name: a, in: query, schema: {type: "
         "integer, default: 1}}], requestBody: {required: true, content: "
         "{application/json: &s {schema: {properties: {b: {type: string, "
         "nullable: true}}}}}}, responses: {200: {content: "
         "{application/json: *s}}}}}}");
    const char *modern = everything();
    load("swagger: 2.0\nhost: h\nbasePath: /v1\n"
         "paths: {/t: {put: {parameters: [{name: a, in: query, type: integer, "
         "default: 1}, {name: x, in: body, required: true, schema: &s {$ref: "
         "'#/definitions/B'}}], responses: {200: {schema: *s}}}}}\n"
         "definitions: {B: {properties: {b: {type: string, x-nullable: "
         "true}}}}");
    assert_string_equal(everything(), modern);

    load("swagger: '2.0'\npaths: {/t: {post: {operationId: t, parameters: ["
         "{name: csv, in: query, type: array}, "
         "{name: tsv, in: query, type: array, collectionFormat: tsv}, "
         "{name: multi, in: formData, type: array, collectionFormat: multi}, "
         "{name: f, in: formData, type: file, required: true}]}}}");
    assert_true(of_t("csv")->style == SZ_STYLE_FORM && !of_t("csv")->explode);
    assert_int_equal(of_t("tsv")->style, SZ_STYLE_TAB_DELIMITED);
    assert_true(of_t("multi")->explode && of_t("f")->is_file);
    assert_int_equal(tool("t")->body_kind, SZ_BODY_MULTIPART);
    assert_true(tool("t")->body_required);
}

TEST(openapi_3_2_has_more_methods_and_a_whole_query)
{
    load("openapi: 3.2.0\npaths: {/t: {additionalOperations: {COPY: "
         "{operationId: t, "
         "parameters: [{name: q, in: querystring, content: "
         "{application/x-www-form-urlencoded: {$ref: '#/m'}}}]}}}}\n"
         "m: {schema: {type: object}}");
    assert_string_equal(tool("t")->method, "COPY");
    assert_true(tool("t")->destructive);
    assert_int_equal(of_t("q")->place, SZ_IN_QUERYSTRING);
    assert_int_equal(of_t("q")->types, SZ_JSON_OBJECT);
}

TEST(responses_and_security_are_read)
{
    load(V3
         "security: [{key: []}]\n"
         "paths: {/a: {put: {security: []}, post: {security: [{key: []}, {}]}, "
         "get: {deprecated: true, responses: {"
         "404: {headers: {X-No: {}}}, 2XX: {headers: {X-Total: {}}}, "
         "200: {headers: {X-Total: {}, X-Next: {}}, content: {text/csv: {}, "
         "application/hal+json: {schema: {type: boolean}}}}}}}}");
    assert_string_equal(tool("get_a")->accept, "application/hal+json");
    assert_string_equal(join(tool("get_a")->response_headers),
                        "X-Next|X-Total");
    assert_json(at(definition("get_a"), "outputSchema"), "{'type':'boolean'}");
    assert_json(at(definition("put_a"), "outputSchema"), "");
    assert_json(at(card("get_a"), "deprecated"), "true");
    assert_int_equal(tool("get_a")->credentials, SZ_CREDENTIALS_NEEDED);
    assert_int_equal(tool("put_a")->credentials, SZ_CREDENTIALS_OPTIONAL);
    assert_int_equal(tool("post_a")->credentials, SZ_CREDENTIALS_OPTIONAL);
    load(operation(""));
    assert_int_equal(tool("t")->credentials, SZ_CREDENTIALS_UNSTATED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_server_gives_only_its_path),
        cmocka_unit_test(nearer_servers_and_the_base_path_override),
        cmocka_unit_test(paths_are_encoded_and_may_hold_a_query),
        cmocka_unit_test(paths_may_be_written_as_a_router_has_them),
        cmocka_unit_test(parameters_keep_order_style_and_wire_name),
        cmocka_unit_test(identity_is_never_an_argument),
        cmocka_unit_test(an_object_body_becomes_fields),
        cmocka_unit_test(any_other_body_is_one_argument),
        cmocka_unit_test(the_media_type_decides_the_kind_of_body),
        cmocka_unit_test(form_fields_have_their_encoding),
        cmocka_unit_test(swagger_2_gives_the_same_model),
        cmocka_unit_test(openapi_3_2_has_more_methods_and_a_whole_query),
        cmocka_unit_test(responses_and_security_are_read),
    };

    return cmocka_run_group_tests(tests, open_pool, close_pool);
}
