/* x-sezzlee: where it may stand, and its variants and families. */
#include "catalog_support.h"

static const char *route(const char *extension)
{
    return CAT(
        V3
        "paths: {'/rpc/{id}': {post: {operationId: base, parameters: [{name: "
        "tenant, in: query}], requestBody: {content: {application/json: "
        "{schema: "
        "{properties: {method: {type: string}, note: {type: string}}}}}}, "
        "x-sezzlee: ",
        extension, "}}}\ns: {Order: {properties: {item: {type: string}}}}\n");
}

static const char *constant(const char *name, const char *argument_name)
{
    return sorted(argument(tool(name)->arguments, argument_name)->constant);
}

TEST(what_is_not_understood_leaves_the_operation_out)
{
    static const char *const documents[] = {
        "paths: {/a: {get: {x-sezzlee: {argument: []}}}}",
        "paths: {/a: {get: {x-sezzlee: {annotations: {readonly: true}}}}}",
        "paths: {/a: {get: {x-sezzlee: {arguments: [{name: a, hide: true}]}}}}",
        "paths: {/a: {get: {x-sezzlee-family: {}}}}",
        "paths: {/a: {get: {X-Sezzlee: {tool: false}}}}",
        "paths: {/a: {get: {parameters: [{name: a, x-sezzlee: {}}]}}}",
        "paths: {/a: {get: {x-sezzlee: {tool: false}, x-sezzlee: {}}}}",
        "paths: {/a: {get: {x-sezzlee: {tool: false, tool: true}}}}",
        ("paths: {/a: {get: {parameters: [{name: a, in: query, schema: "
         "{properties: {b: {$ref: '#/b', x-sezzlee: {}}}}}]}}}\nb: {}"),
        "paths: {/a: {x-sezzlee: {toolName: a}, get: {}}}",
        "paths: {/a: {x-sezzlee-tool: false, get: {}}}",
        "x-sezzlee: {tools: false}\npaths: {/a: {get: {}}}",
        "paths: {/a: {get: {$ref: '#/b', x-sezzlee: {a: 1}}}}\nb: {}",
        "paths: {/a: {get: {x-sezzlee: {variants: []}}}}",
        "paths: {/a: {get: {x-sezzlee: {family: {members: {}}}}}}",
        "paths: {/a: {get: {x-sezzlee: {family: {members: [{}]}}}}}"};

    for (apr_size_t i = 0; i < SZ_COUNT_OF(documents); i++) {
        plan_document(CAT(V3, documents[i]));
        assert_string_equal(build(), "");
        assert_int_equal(catalog->count, 0);
        assert_like(join(catalog->warnings),
                    "*get: the operation is left out: *");
        assert_true(catalog->left_out->is_faulty);
    }
}

TEST(one_in_the_schema_of_a_body_leaves_the_operation_out)
{
    plan_document(V3 "paths: {/a: {post: {requestBody: {content: "
                     "{application/json: {schema: {properties: {admin: "
                     "{type: boolean, x-sezzlee: {hidden: true}}}}}}}}}}");
    assert_string_equal(build(), "");
    assert_int_equal(catalog->count, 0);
    assert_like(join(catalog->warnings), "*admin/x-sezzlee means nothing*");
}

TEST(one_that_is_meant_for_many_operations_stops_start_up)
{
    static const char *const documents[] = {
        "tags: [{name: t, x-sezzlee: {tool: false}}]\npaths: {/a: {get: {}}}",
        "paths: {x-sezzlee: {tool: false}, /a: {get: {}}}"};

    for (apr_size_t i = 0; i < SZ_COUNT_OF(documents); i++) {
        plan_document(CAT(V3, documents[i]));
        assert_like(build(), "*x-sezzlee means nothing*");
    }
}

TEST(it_counts_on_both_sides_of_a_reference)
{
    load(V3 "paths: {/a: {get: {$ref: '#/op', x-sezzlee: {toolName: near, "
            "arguments: "
            "[{name: q, as: text}]}}, put: {$ref: '#/op', x-sezzlee: {tool: "
            "false}}}, "
            "/b: {$ref: '#/item', x-sezzlee: {}}}\n"
            "item: {x-sezzlee: {tool: false}, get: {}}\n"
            "op: {parameters: [{name: q, in: query}, {name: v, in: query}], "
            "x-sezzlee: "
            "{toolName: far, arguments: [{name: q, as: words}, {name: v, "
            "hidden: {kind: omit}}]}}");
    assert_string_equal(tool_names(), "near");
    assert_like(parameters("near"), "text: *");
    assert_int_equal(argument(tool("near")->arguments, "v")->source,
                     SZ_FROM_NOWHERE);
}

TEST(each_variant_is_a_tool_and_the_base_is_none)
{
    load(route(
        "{tags: [t], arguments: [{name: tenant, hidden: {kind: constant, "
        "value: a}}, "
        "{name: note, as: remark}], variants: ["
        "{name: one, description: One, annotations: {readOnlyHint: true}}, "
        "{name: two, description: Two, arguments: [{name: tenant, as: shop}], "
        "requestBody: {required: true, schema: {$ref: '#/s/Order'}}}, "
        "{name: three, description: Three, requestBody: {content: "
        "{application/x-www-form-urlencoded: {schema: {$ref: "
        "'#/s/Order'}}}}}]}"));
    assert_string_equal(tool_names(), "one|three|two");
    assert_string_equal(tool("one")->summary, "One");
    assert_string_equal(join(tool("two")->tags), "t");
    assert_true(tool("one")->read_only && !tool("two")->read_only);
    assert_string_equal(constant("one", "tenant"), "\"a\"");
    assert_string_equal(
        parameters("one"),
        "id: string (required), method: string, remark: string");
    assert_like(parameters("two"),
                "shop: *, id: string (required), item: string");
    assert_true(tool("two")->body_required);
    assert_int_equal(tool("three")->body_kind, SZ_BODY_FORM);
}

TEST(a_member_has_its_key_as_a_hidden_constant)
{
    load(route("{family: {parameter: id, members: [{key: 12, name: a, "
               "description: A}]}}"));
    assert_string_equal(constant("a", "id"), "12");

    load(route("{family: {parameter: method, members: ["
               "{key: order.add, name: add, description: A, requestBody: "
               "{schema: {$ref: '#/s/Order'}}}, "
               "{key: any, name: any, description: A, requestBody: {schema: "
               "{type: object}}}]}}"));
    assert_string_equal(constant("add", "method"), "\"order.add\"");
    assert_like(parameters("add"), "*id: string (required), item: string");
    assert_false(tool("add")->body_open);
    assert_string_equal(constant("any", "method"), "\"any\"");
    assert_true(tool("any")->body_open);

    plan_document(route("{family: {parameter: typo, members: [{key: 1, name: "
                        "a, description: A}]}}"));
    assert_like(build(), "*family/parameter*: a has no argument \"typo\"*");
}

TEST(a_bad_member_costs_only_itself)
{
    plan_document(route(
        "{family: {parameter: id, members: ["
        "{key: 1, name: good, description: A}, {key: 1, name: b, description: "
        "A}, "
        "{key: 2, name: c, description: ' '}, {key: 3, name: D-d, description: "
        "A}, "
        "{name: e, description: A}, text, {key: 4}, "
        "{key: 5, name: f, description: A, arguments: [{name: id, as: x}]}, "
        "{key: 6, name: g, description: A, argument: []}, "
        "{key: 7, name: h, description: A, requestBody: {}}]}}"));
    assert_string_equal(build(), "");
    assert_string_equal(tool_names(), "good");
    assert_int_equal(catalog->warnings.count, 9);
    assert_int_equal(catalog->left_out_count, 9);
}

TEST(graphql_is_known_by_its_path_or_its_query)
{
    static const char *const cases[][3] = {{"/api/graphql", "x", "y"},
                                           {"/q", "\\n  query Q { a }", "y"},
                                           {"/q", "{ a }", "y"},
                                           {"/q", "query text", "n"}};

    for (apr_size_t i = 0; i < SZ_COUNT_OF(cases); i++) {
        load(CAT(V3 "paths: {", cases[i][0],
                 ": {get: {parameters: [{name: query, in: query}], x-sezzlee: "
                 "{arguments: "
                 "[{name: query, hidden: {kind: constant, value: \"",
                 cases[i][1], "\"}}]}}}}"));
        assert_int_equal(catalog->tools->is_graphql, *cases[i][2] == 'y');
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_not_understood_leaves_the_operation_out),
        cmocka_unit_test(one_in_the_schema_of_a_body_leaves_the_operation_out),
        cmocka_unit_test(one_that_is_meant_for_many_operations_stops_start_up),
        cmocka_unit_test(it_counts_on_both_sides_of_a_reference),
        cmocka_unit_test(each_variant_is_a_tool_and_the_base_is_none),
        cmocka_unit_test(a_member_has_its_key_as_a_hidden_constant),
        cmocka_unit_test(a_bad_member_costs_only_itself),
        cmocka_unit_test(graphql_is_known_by_its_path_or_its_query),
    };

    return cmocka_run_group_tests(tests, open_pool, close_pool);
}
