/* SezzleeTool, selectors, argument rules and x-sezzlee. */
#include "catalog_support.h"

static const char shop[] = V3
    "servers: [{url: /api}]\n"
    "paths:\n"
    "  /admin/users: {get: {operationId: users, tags: [Admin]}}\n"
    "  /orders/{id}:\n"
    "    parameters: [{name: tenant, in: query, required: true}]\n"
    "    get: {operationId: get, parameters: [{name: X-Trace, in: header}]}\n"
    "    delete: {operationId: delete, tags: [admin]}\n"
    "    put:\n"
    "      operationId: put\n"
    "      requestBody: {content: {application/json: {schema: {\n"
    "        required: [tenant, note], properties: {tenant: {}, note: {}},\n"
    "        oneOf: [{required: [tenant]}]}}}}\n";

static void add_tool(const char *name, const char *method, const char *template)
{
    APR_ARRAY_PUSH(plan.tools, sz_tool_source) =
        (sz_tool_source){"conf:3", name, method, template, "Say \"it\""};
}

static void add_rule(const char *glob, const char *name, sz_source source,
                     const char *new_name)
{
    APR_ARRAY_PUSH(plan.rules, sz_argument_rule) =
        (sz_argument_rule){"conf:4", glob, name, source, new_name, &plan, 0};
}

static const char *extended(const char *extension)
{
    return CAT(V3
               "paths: {'/a/{id}': {post: {operationId: t, summary: Old, tags: "
               "[old], parameters: [{name: q, in: query}, {name: v, in: "
               "query}, {name: debug, in: query}], x-sezzlee: ",
               extension, "}}}");
}

TEST(a_template_makes_a_tool)
{
    start_plan();
    add_tool("get", "get", "/orders/{id:integer}?expand={expand}&v=2&q={text}");
    add_tool("post", "POST", "/orders");
    assert_builds();
    assert_json(card("get"), "{'name':'get','description':'Say \\'it\\'',"
                             "'parameters':'id: integer, expand?, text?'}");
    assert_string_equal(tool("get")->method, "GET");
    assert_string_equal(tool("get")->path, "/orders/{id}");
    assert_string_equal(tool("get")->fixed_query, "v=2");
    assert_string_equal(tool("get")->origin, "conf:3");
    assert_string_equal(argument(tool("get")->arguments, "text")->wire_name,
                        "q");
    assert_int_equal(tool("get")->body_kind, SZ_BODY_NONE);
    assert_string_equal(parameters("post"), "body: object|array");
    assert_int_equal(tool("post")->id, 1);
    assert_null(sz_catalog_find(catalog, (sz_str){"get\0", 4}));
}

TEST(a_wrong_template_stops_start_up)
{
    static const char *const cases[][4] = {
        {"Get-A", "GET", "/a", "*\"Get-A\" is not 1 to 64 characters*"},
        {"a", "GTE", "/a", "*\"GTE\" is not a method*"},
        {"a", "TRACE", "/a", "*\"TRACE\" is not a method*"},
        {"a", "GET", "http://h/a", "*does not start with a slash"},
        {"a", "GET", "/a/{id", "*no closing brace"},
        {"a", "GET", "/a/id}", "*brace*"},
        {"a", "GET", "/a/{}", "*is not a name*"},
        {"a", "GET", "/a/{id:int}", "*\"int\" is not one of the types*"},
        {"a", "GET", "/a/{id}?id={id}", "*repeats a name"},
        {"a", "GET", "/a?q=x{q}", "*neither fixed text nor key={name}"},
        {"a", "GET", "/a?_method={_method}", "*cannot be an argument*"},
        {"a", "GET", "/a#b", "*has a #*"},
        {"a", "GET", "/a/../b", "*segment"}};

    for (apr_size_t i = 0; i < SZ_COUNT_OF(cases); i++) {
        start_plan();
        add_tool(cases[i][0], cases[i][1], cases[i][2]);
        assert_like(build(), CAT("conf:3: ", cases[i][3]));
    }
    start_plan();
    add_tool("a", "GET", "/a");
    add_tool("a", "GET", "/b");
    assert_like(build(), "conf:3: the tool name a is taken by conf:3");
}

TEST(the_last_matching_selector_wins)
{
    static const char *const cases[][3] = {
        {"tag=ADMIN", NULL, "get|put"},
        {"tag=admin method=get", NULL, "delete|get|put"},
        {"path=/orders/*", "name=g?t", "get|users"},
        {"path=/api/admin*", NULL, "delete|get|put"},
        {"name=*", "path=/orders/{id} method=[GP]*", "get|put"},
        {NULL, "method=GET", "get|users"}};

    for (apr_size_t i = 0; i < SZ_COUNT_OF(cases); i++) {
        plan_document(shop);
        for (int include = 0; include <= 1; include++) {
            if (cases[i][include]) {
                add_selector(include, cases[i][include]);
            }
        }
        assert_builds();
        assert_string_equal(tool_names(), cases[i][2]);
    }
    add_selector(0, "name=users");
    assert_builds();
    assert_string_equal(tool_names(), "get");
}

TEST(an_excluded_operation_gets_no_warning)
{
    plan_document(V3 "paths: {/a: {get: {}, trace: {}, put: {parameters: 1}}}");
    add_selector(0, "method=TRACE");
    add_selector(0, "name=put_a");
    assert_builds();
    assert_string_equal(tool_names(), "get_a");
}

TEST(what_matches_nothing_stops_start_up)
{
    plan_document(shop);
    add_selector(0, "name=get method=PUT");
    assert_like(build(),
                "conf:2: SezzleeExclude name=get method=PUT matches no*");
    plan_document(shop);
    add_selector(0, "verb=GET");
    assert_like(build(), "conf:2: the selector \"verb=GET\" does not start*");
    plan_document(shop);
    add_rule("gte", "tenant", SZ_FROM_FILL, NULL);
    assert_like(build(), "conf:4: SezzleeArgument gte matches no tool");
    plan_document(shop);
    add_rule("get", "tennant", SZ_FROM_FILL, NULL);
    assert_like(build(),
                "conf:4: no tool that matches get has an argument \"tennant\"");
    plan_document(extended("{arguments: [{name: nope, as: x}]}"));
    assert_like(build(), "*x-sezzlee/arguments/0: t has no argument \"nope\"");
}

TEST(rules_rename_fill_and_omit)
{
    plan_document(shop);
    add_rule("*", "id", SZ_FROM_AGENT, "order");
    add_rule("*", "tenant", SZ_FROM_FILL, NULL);
    add_rule("get", "x-trace", SZ_FROM_NOWHERE, NULL);
    add_rule("put", "note", SZ_FROM_AGENT, "remark");
    assert_builds();
    assert_json(at(definition("get"), "inputSchema"),
                "{'type':'object','properties':{'order':{'type':'string'}},"
                "'required':['order'],'additionalProperties':false}");
    assert_string_equal(argument(tool("get")->arguments, "order")->wire_name,
                        "id");
    assert_ptr_equal(argument(tool("get")->arguments, "tenant")->fill, &plan);

    /* The body's own tenant is filled too. */
    assert_json(input("put", "body"),
                "{'type':'object','properties':{'remark':{}},"
                "'required':['remark'],'oneOf':[{}]}");
    sz_arguments fields = argument(tool("put")->arguments, "body")->fields;
    assert_int_equal(argument(fields, "tenant")->source, SZ_FROM_FILL);
    assert_string_equal(argument(fields, "remark")->wire_name, "note");
}

TEST(a_rule_that_cannot_hold_stops_start_up)
{
    plan_document(shop);
    add_rule("get", "id", SZ_FROM_NOWHERE, NULL);
    assert_like(build(), "conf:4: id is in the path of get*");
    plan_document(shop);
    add_rule("get", "id", SZ_FROM_AGENT, "tenant");
    assert_like(build(), "conf:4: get would have two arguments named tenant");
    add_rule("get", "tenant", SZ_FROM_AGENT, "id");
    assert_builds();
    assert_int_equal(argument(tool("get")->arguments, "tenant")->place,
                     SZ_IN_PATH);
}

TEST(a_free_form_body_takes_a_member_by_its_full_name)
{
    start_plan();
    add_tool("a", "POST", "/a");
    add_rule("a", "owner", SZ_FROM_FILL, NULL);
    assert_like(build(), "*write body.owner");
    APR_ARRAY_IDX(plan.rules, 0, sz_argument_rule).name = "body.owner";
    assert_builds();
    assert_int_equal(
        argument(tool("a")->arguments.items->fields, "owner")->source,
        SZ_FROM_FILL);
    /* An array has no member to fill. */
    assert_string_equal(parameters("a"), "body: object|array");
}

TEST(the_extension_curates)
{
    load(extended("{toolName: n, description: New, tags: [a, b], searchTerms: "
                  "[buy], anonymous: true, annotations: {readOnlyHint: true}, "
                  "arguments: [{name: q, as: text, description: Words}, "
                  "{name: v, hidden: {kind: constant, value: 2.50}}, "
                  "{name: debug, hidden: {kind: omit}}]}"));
    assert_json(card("n"), "{'name':'n','description':'New','parameters':"
                           "'id, text?: any'}");
    assert_json(input("n", "text"), "{'description':'Words'}");
    assert_string_equal(join(tool("n")->tags), "a|b");
    assert_string_equal(join(tool("n")->search_terms), "buy");
    assert_true(tool("n")->read_only);
    assert_int_equal(tool("n")->credentials, SZ_CREDENTIALS_OPTIONAL);
    assert_json(argument(tool("n")->arguments, "v")->constant, "2.50");
    assert_int_equal(argument(tool("n")->arguments, "debug")->source,
                     SZ_FROM_NOWHERE);

    load(extended("{tool: false}"));
    assert_int_equal(catalog->count, 0);
    load(V3 "paths: {/a: {x-sezzlee: {tool: false}, put: {}, "
            "get: {x-sezzlee: {tool: true}}}}");
    assert_string_equal(tool_names(), "get_a");
}

TEST(a_wrong_extension_hides_nothing_by_accident)
{
    static const char *const faults[] = {
        "false",
        "{tool: never}",
        "{toolName: A-B}",
        "{arguments: {q: 1}}",
        "{arguments: [{name: q, hidden: true}]}",
        "{arguments: [{name: q, hidden: {kind: constant}}]}",
        "{arguments: [{name: q, hidden: {kind: deferred}}]}"};

    for (apr_size_t i = 0; i < SZ_COUNT_OF(faults); i++) {
        plan_document(extended(faults[i]));
        assert_string_equal(build(), "");
        assert_int_equal(catalog->count, 0);
        assert_like(join(catalog->warnings), "*the operation is left out*");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_template_makes_a_tool),
        cmocka_unit_test(a_wrong_template_stops_start_up),
        cmocka_unit_test(the_last_matching_selector_wins),
        cmocka_unit_test(an_excluded_operation_gets_no_warning),
        cmocka_unit_test(what_matches_nothing_stops_start_up),
        cmocka_unit_test(rules_rename_fill_and_omit),
        cmocka_unit_test(a_rule_that_cannot_hold_stops_start_up),
        cmocka_unit_test(a_free_form_body_takes_a_member_by_its_full_name),
        cmocka_unit_test(the_extension_curates),
        cmocka_unit_test(a_wrong_extension_hides_nothing_by_accident),
    };

    return cmocka_run_group_tests(tests, open_pool, close_pool);
}
