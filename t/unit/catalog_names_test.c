/* The names and hints of tools, and what the catalog knows of their APIs. */
#include "catalog_support.h"

#include "openapi/definition.h"
#include "schema/secret.h"

TEST(names_come_from_the_id_or_the_route)
{
    static const char *const cases[][2] = {
        {"operationId: readXMLFeed", "read_xml_feed"},
        {"operationId: repos/get-content", "repos_get_content"},
        {"operationId: __listURLsV2.Get__", "list_urls_v2_get"},
        {"operationId: cr\xC3\xA9\x65rUnCaf\xC3\xA9", "creer_un_cafe"},
        {"operationId: \xE6\xB3\xA8\xE6\x96\x87_1",
         "put_carts_lines_by_cart_id"},
        {"operationId: a, x-sezzlee: {toolName: b}", "b"},
        {"", "put_carts_lines_by_cart_id"}};

    for (apr_size_t i = 0; i < SZ_COUNT_OF(cases); i++) {
        load(CAT(V3 "paths: {'/carts/{cartId}/lines': {put: {", cases[i][0],
                 "}}}"));
        assert_string_equal(tool_names(), cases[i][1]);
    }
    load(V3 "paths: {'/{a}/x/{b}.json': {get: {}}, /: {get: {}}}");
    assert_string_equal(tool_names(), "get|get_x_json_by_a_and_b");
}

TEST(long_and_clashing_names_are_made_unique)
{
    const char *stem = repeat("word", 20);
    const char *a =
        CAT("/a: {get: {operationId: ", stem, "A}, put: {operationId: x}},");
    const char *b =
        CAT("/b: {get: {operationId: ", stem, "B}, put: {operationId: X}},");

    plan_document(CAT(V3 "paths: {", a, b, "}"));
    assert_string_equal(build(), "");
    const char *names = tool_names();
    assert_like(names, "word*_????????|word*_????????|x_????????|x_????????");
    assert_int_equal(strlen(catalog->tools[0].name), 64);
    assert_int_equal(catalog->warnings.count, 2);
    assert_like(catalog->warnings.items[0],
                "*~1a/put: the tool name x is also that of *~1b/put, so this "
                "one is x_*");

    start_plan();
    add_document(write_file("b.yaml", CAT(V3 "paths: {", b, "}")), NULL);
    add_document(write_file("a.yaml", CAT(V3 "paths: {", a, "}")), NULL);
    assert_string_equal(build(), "");
    assert_string_equal(tool_names(), names);

    add_document(path_of("a.yaml"), "/v2");
    assert_string_equal(build(), "");
    assert_int_equal(catalog->count, 6);
    add_document(path_of("a.yaml"), "/v2");
    assert_like(build(), "*loaded twice*");
}

TEST(a_written_name_is_never_changed)
{
    plan_document(V3 "paths: {/a: {get: {operationId: x}, put: {x-sezzlee: "
                     "{toolName: x}}}}");
    assert_string_equal(build(), "");
    assert_like(tool_names(), "x|x_????????");
    assert_string_equal(tool("x")->method, "PUT");

    plan_document(V3
                  "paths: {/a: {get: &x {x-sezzlee: {toolName: x}}, put: *x}}");
    assert_like(build(), "*~1a/put: the tool name x is taken by *~1a/get");
}

TEST(another_document_frees_no_tool_from_a_rule)
{
    const char *text =
        CAT(V3 "paths: {/a: {put: {operationId: dropUser}, post: {operationId: "
               "addUser}, get: {operationId: ",
            repeat("word", 20), "}}}");

    load(text);
    const char *shortened = catalog->tools[2].name;

    add_document(write_file("other.yaml", text), "/other");
    add_selector(false, "name=drop_user");
    add_selector(false, CAT("name=", shortened));
    assert_string_equal(build(), "");
    assert_like(tool_names(), "add_user_????????|add_user_????????");
    assert_true(sz_tool_is_named(&catalog->tools[1], "*_user"));
    assert_false(sz_tool_is_named(&catalog->tools[1], "drop_*"));
}

TEST(an_api_gives_its_name_to_its_tools)
{
    plan_document(
        V3 "info: {title: Shop}\npaths: {/a: {get: {operationId: x}, put: "
           "{x-sezzlee: {toolName: y}}}}");
    last_document()->name = "shop";
    add_document(path_of("api.yaml"), "/old");
    assert_builds();
    assert_string_equal(tool_names(), "shop_x|shop_y|x|y");
    assert_string_equal(tool("shop_x")->api->name, "shop");
    assert_null(tool("x")->api->name);
    assert_string_equal(tool("x")->api->title, "Shop");

    add_selector(false, "api=s* method=PUT");
    assert_builds();
    assert_string_equal(tool_names(), "shop_x|x|y");
    assert_int_equal(catalog->left_out_count, 1);
    assert_string_equal(catalog->left_out->name, "shop_y");
    assert_string_equal(catalog->left_out->cause,
                        "conf:2: SezzleeExclude api=s* method=PUT");

    last_document()->name = "Old-Shop";
    assert_like(build(), "conf:1: name=Old-Shop is not made of *");
}

TEST(only_a_safe_method_is_said_to_be_harmless)
{
    /* Read-only, destructive, idempotent. */
    static const char *const cases[][2] = {
        {"get: {}", "101"},
        {"head: {}", "101"},
        {"query: {}", "101"},
        {"post: {}", "010"},
        {"put: {}", "011"},
        {"delete: {}", "011"},
        {"patch: {}", "010"},
        {"additionalOperations: {COPY: {}}", "010"},
        {"post: {x-sezzlee: {annotations: {destructiveHint: false}}}", "000"},
        {"post: {x-sezzlee: {annotations: {readOnlyHint: true}}}", "100"},
        {"get: {x-sezzlee: {annotations: {readOnlyHint: false}}}", "011"}};

    for (apr_size_t i = 0; i < SZ_COUNT_OF(cases); i++) {
        load(CAT(V3 "paths: {/t: {", cases[i][0], "}}"));
        const sz_tool *only = catalog->tools;

        assert_string_equal(apr_psprintf(pool, "%d%d%d", only->read_only,
                                         only->destructive, only->idempotent),
                            cases[i][1]);
    }
}

TEST(security_requirements_and_schemes_are_kept)
{
    load(V3 "security: [{oauth: [read, write], key: []}, {}]\n"
            "components: {securitySchemes: {oauth: {type: oauth2}, "
            "key: {type: apiKey, in: header, name: X-Key}, "
            "crumb: {type: apiKey, in: cookie, name: c}}}\n"
            "paths: {/a: {get: {}, put: {security: []}}}");
    sz_security security = tool("get_a")->security;

    assert_int_equal(security.count, 2);
    assert_int_equal(security.items[0].count, 2);
    assert_string_equal(security.items[0].items[1].scheme, "oauth");
    assert_string_equal(join(security.items[0].items[1].scopes), "read|write");
    assert_int_equal(security.items[1].count, 0);
    assert_int_equal(tool("put_a")->security.count, 0);
    assert_string_equal(join(catalog->credential_headers), "x-key");
}

static bool is_secret(const char *path)
{
    sz_str names[8];
    apr_size_t count = 0;

    for (char *rest = apr_pstrdup(pool, path); rest;) {
        names[count++] = sz_str_of(strsep(&rest, "."));
    }
    return sz_schema_is_secret_at(tool("t")->definition->input.schema, names,
                                  count);
}

TEST(secret_members_are_known_at_any_depth)
{
    load(taking(
        "{type: array, items: {$ref: '#/s/U'}}",
        "U: {properties: {name: {}, pin: {writeOnly: true}, boss: {$ref: "
        "'#/s/U'}, "
        "keys: {additionalProperties: {format: password}}}, "
        "oneOf: [{properties: {photo: {format: byte}}}, {$ref: '#/s/U2'}]}, "
        "U2: {properties: {old: {anyOf: [{format: password}, {type: "
        "'null'}]}}}"));
    assert_true(is_secret("v.pin"));
    assert_true(is_secret("v.pin.inside"));
    assert_true(is_secret("v.boss.boss.keys.any"));
    assert_true(is_secret("v.photo"));
    assert_true(is_secret("v.old"));
    assert_false(is_secret("v"));
    assert_false(is_secret("v.boss.name"));
    assert_false(is_secret("pin"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_come_from_the_id_or_the_route),
        cmocka_unit_test(long_and_clashing_names_are_made_unique),
        cmocka_unit_test(a_written_name_is_never_changed),
        cmocka_unit_test(another_document_frees_no_tool_from_a_rule),
        cmocka_unit_test(an_api_gives_its_name_to_its_tools),
        cmocka_unit_test(only_a_safe_method_is_said_to_be_harmless),
        cmocka_unit_test(security_requirements_and_schemes_are_kept),
        cmocka_unit_test(secret_members_are_known_at_any_depth),
    };

    return cmocka_run_group_tests(tests, open_pool, close_pool);
}
