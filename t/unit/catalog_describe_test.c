/* Cards, budgets, direct listings and versions, with seeded random documents.
 */
#include "catalog_support.h"

#include <jansson.h>

#define ROUNDS 150
#define SCHEMAS 6
#define OPERATIONS 4

static const char *with_description(const char *text)
{
    return CAT(V3 "paths: {/t: {get: {operationId: t, description: \"", text,
               "\"}}}");
}

static const char *answering(const char *request, const char *response,
                             const char *others)
{
    return CAT(
        V3 "paths: {/t: {post: {operationId: t, summary: S, requestBody: "
           "{required: true, content: {application/json: {schema: ",
        request, "}}}, responses: {200: {content: {application/json: {schema: ",
        response, "}}}}}}}\ns: {", others, "}");
}

TEST(a_card_is_cut_at_a_word)
{
    load(with_description(repeat("abcdefg \\n ", 40)));
    assert_string_equal(text_at(card("t"), "description"),
                        CAT(repeat("abcdefg ", 19), "abcdefg..."));
    load(with_description(repeat("\xE6\xB3\xA8", 200)));
    assert_string_equal(text_at(card("t"), "description"),
                        CAT(repeat("\xE6\xB3\xA8", 160), "..."));
    load(with_description("a b c"));
    assert_string_equal(text_at(card("t"), "description"), "a b c");

    load(answering(CAT("{properties: {", repeat("field@: {},", 500), "}}"),
                   "{}", ""));
    assert_like(parameters("t"), "field0[?]: any, *, and 4?? more");
}

TEST(the_output_is_shortened_before_the_input)
{
    const char *levels = CAT(repeat("l@: {type: object, properties: {next: "
                                    "{oneOf: [{$ref: '#/s/l^'}]}, "
                                    "text: {description: *long}}},",
                                    8),
                             "l8: {}");
    const char *text =
        answering("{$ref: '#/s/l0'}", "{$ref: '#/s/l0'}", levels);

    load(CAT("long: &long ", repeat("x", 900), "\n", text));
    sz_json whole = definition("t");
    sz_json json = described(sz_describe_definition, tool("t"), 12000);

    assert_string_equal(text_at(whole, "description"), "S");
    assert_string_equal(sorted(at(json, "inputSchema")),
                        sorted(at(whole, "inputSchema")));
    assert_like(text_at(json, "description"),
                "S (The output schema is shortened*");
    assert_like(sorted(at(json, "outputSchema")), "*anyOf*");

    json = described(sz_describe_definition, tool("t"), 4000);
    assert_like(text_at(json, "description"),
                "S (The input schema is shortened*");
    assert_int_equal(at(json, "inputSchema/properties/text/description").type,
                     SZ_JSON_STRING);
    assert_string_equal(text_at(json, "version"),
                        sz_describe_version(tool("t")));
}

TEST(what_is_used_often_is_defined_once_before_anything_is_lost)
{
    load(answering("{$ref: '#/s/l0'}", "{}",
                   CAT(repeat("l@: {properties: {a: {$ref: '#/s/l^'}, "
                              "b: {$ref: '#/s/l^'}}},",
                              40),
                       "l40: {}")));
    assert_string_equal(text_at(definition("t"), "description"), "S");
    assert_json(at(definition("t"), "inputSchema/$defs/l7/properties/b"),
                "{'$ref':'#/$defs/l8'}");
}

TEST(the_smallest_budget_holds_any_tool)
{
    load(CAT(
        V3 "paths: {/t: {get: {deprecated: true, operationId: ",
        repeat("n", 64), ", description: \"", repeat("\\x01\\\"\xC3\xA9", 3000),
        "\", responses: {200: {content: {application/json: {schema: {enum: [",
        repeat("@,", 2000), "]}}}}}, parameters: [",
        repeat("{name: p@, in: query},", 2000),
        "{name: last, in: query, required: true}]}}}"));
    for (apr_size_t budget = 4000; budget < 4100; budget++) {
        sz_json json =
            described(sz_describe_definition, catalog->tools, budget);

        assert_json(at(json, "inputSchema/required"), "['last']");
        assert_like(text_at(json, "description"),
                    "*... (*may leave out arguments*");
        described(sz_describe_mcp_tool, catalog->tools, budget);
    }
}

TEST(a_json_schema_in_its_own_right_is_listed_as_written)
{
    const char *schema =
        "{'$schema':'https://json-schema.org/draft/2020-12/schema','type':"
        "'object','$defs':{'place':{'$anchor':'p','type':'object'}},'"
        "properties':"
        "{'at':{'$ref':'#/$defs/"
        "place'}},'allOf':[{'anyOf':[{'required':['at']}]}],"
        "'if':{'required':['at']},'then':{},'additionalProperties':false}";

    load(answering(requoted(schema), "{type: string}", ""));
    sz_json listed = described(sz_describe_mcp_tool, tool("t"), BUDGET);
    assert_json(at(listed, "inputSchema"), schema);
    assert_json(at(listed, "outputSchema"), "");
    assert_json(input("t", "at"), "{'type':'object'}");

    APR_ARRAY_PUSH(plan.rules, sz_argument_rule) =
        (sz_argument_rule){.origin = "",
                           .tool_glob = "t",
                           .name = "at",
                           .source = SZ_FROM_NOWHERE};
    assert_builds();
    assert_json(
        at(described(sz_describe_mcp_tool, tool("t"), BUDGET), "inputSchema"),
        "{'type':'object','properties':{},'additionalProperties':false}");
}

/* Random documents. */

static json_t *random_reference(void)
{
    return json_pack("{ss}", "$ref",
                     apr_psprintf(pool, "#/s/S%d", (int)random_below(SCHEMAS)));
}

static json_t *random_schema(int depth)
{
    static const char *const names[] = {"a", "b", "c\"", "\xC3\xA9"};
    static const char *const choices[] = {"allOf", "oneOf", "anyOf"};
    static const char *const flags[] = {"nullable", "readOnly", "writeOnly"};
    json_t *schema;

    switch (random_below(depth ? 7 : 3)) {
    case 0:
        schema = json_pack("{sss[ii]}", "type", "integer", "enum", 1,
                           (int)random_below(9));
        break;
    case 1:
    case 2:
        schema = random_reference();
        break;
    case 3:
        schema = json_pack("{ssso}", "type", "array", "items",
                           random_schema(depth - 1));
        break;
    case 4:
        schema = json_pack("{s[oo]}", RANDOM_OF(choices),
                           random_schema(depth - 1), random_schema(depth - 1));
        break;
    default:
        schema = json_pack("{sss[s]s{}}", "type", "object", "required",
                           RANDOM_OF(names), "properties");
        for (int i = 0; i < 4; i++) {
            json_object_set_new(json_object_get(schema, "properties"),
                                RANDOM_OF(names), random_schema(depth - 1));
        }
    }
    if (!random_below(6)) {
        json_object_set_new(schema, RANDOM_OF(flags), json_true());
    }
    if (!random_below(3)) {
        json_object_set_new(
            schema, "description",
            json_string(repeat("text @\n", (int)random_below(60))));
    }
    return schema;
}

static void replace_schema(json_t *document, int number)
{
    json_object_set_new(json_object_get(document, "s"),
                        apr_psprintf(pool, "S%d", number), random_schema(2));
}

static json_t *random_document(void)
{
    json_t *document =
        json_pack("{sss{}s{}}", "openapi", "3.0.3", "s", "paths");

    for (int i = 0; i < SCHEMAS; i++) {
        replace_schema(document, i);
    }
    for (int i = 0; i < OPERATIONS; i++) {
        json_object_set_new(
            json_object_get(document, "paths"), apr_psprintf(pool, "/p%d", i),
            json_pack("{s{s{s{s{so}}}s{s{s{s{so}}}}}}", "put", "requestBody",
                      "content", "application/json", "schema", random_schema(1),
                      "responses", "200", "content", "application/json",
                      "schema", random_reference()));
    }
    return document;
}

static void load_json(const json_t *document, size_t flags, const char *prefix)
{
    char *text = json_dumps(document, flags);

    load(CAT(prefix, text));
    free(text);
    assert_int_equal(catalog->count, OPERATIONS);
}

static const char *loaded(const sz_tool *which)
{
    return described(sz_describe_definition, which, BUDGET).text.ptr;
}

static void assert_references_resolve(sz_json root, sz_json value)
{
    sz_json_iter children = sz_json_children(value);
    sz_json key;

    while (sz_json_next(&children, &key, &value)) {
        if (sz_json_string_is(key, "$ref")) {
            const char *pointer = sz_str_dup(pool, sz_json_string(pool, value));

            assert_int_equal(at(root, pointer + 2).type, SZ_JSON_OBJECT);
        }
        assert_references_resolve(root, value);
    }
}

TEST(spelling_and_other_tools_change_nothing)
{
    for (int round = 0; round < ROUNDS; round++) {
        json_t *document = random_document();

        load_json(document, JSON_COMPACT, "");
        const char *all = everything();
        const char *last = loaded(&catalog->tools[OPERATIONS - 1]);

        load_json(document, JSON_SORT_KEYS | JSON_ENSURE_ASCII | JSON_INDENT(2),
                  round % 2 ? "# Read as YAML\n" : "");
        assert_string_equal(everything(), all);

        add_selector(1, CAT("name=", catalog->tools[OPERATIONS - 1].name));
        assert_builds();
        assert_string_equal(loaded(catalog->tools), last);
        json_decref(document);
    }
}

TEST(every_budget_gives_a_whole_definition)
{
    for (int round = 0; round < ROUNDS; round++) {
        json_t *document = random_document();

        load_json(document, 0, "");
        for (apr_size_t id = 0; id < OPERATIONS; id++) {
            apr_size_t budget = 4000 + random_below(8000);
            const sz_tool *which = &catalog->tools[id];
            sz_json json = described(sz_describe_definition, which, budget);

            assert_references_resolve(at(json, "inputSchema"),
                                      at(json, "inputSchema"));
            assert_references_resolve(at(json, "outputSchema"),
                                      at(json, "outputSchema"));
            json = described(sz_describe_mcp_tool, which, budget);
            assert_null(strstr(json.text.ptr, "\"$"));
            assert_int_equal(at(json, "inputSchema/properties").type,
                             SZ_JSON_OBJECT);
        }
        json_decref(document);
    }
}

static const char *without_version(const char *json)
{
    return sz_str_dup(
        pool, (sz_str){json, (apr_size_t)(strstr(json, "\"version\"") - json)});
}

TEST(the_version_changes_with_the_definition)
{
    int changes = 0;

    for (int round = 0; round < ROUNDS; round++) {
        json_t *document = random_document();

        load_json(document, 0, "");
        const sz_tool *before = catalog->tools;
        replace_schema(document, (int)random_below(SCHEMAS));
        load_json(document, 0, "");
        for (apr_size_t id = 0; id < OPERATIONS; id++) {
            const sz_tool *after = &catalog->tools[id];
            bool differs = strcmp(without_version(loaded(&before[id])),
                                  without_version(loaded(after)))
                           != 0;

            assert_int_equal(strcmp(sz_describe_version(&before[id]),
                                    sz_describe_version(after))
                                 != 0,
                             differs);
            changes += differs;
        }
        json_decref(document);
    }
    assert_in_range(changes, ROUNDS, ROUNDS * (OPERATIONS - 1));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_card_is_cut_at_a_word),
        cmocka_unit_test(the_output_is_shortened_before_the_input),
        cmocka_unit_test(
            what_is_used_often_is_defined_once_before_anything_is_lost),
        cmocka_unit_test(the_smallest_budget_holds_any_tool),
        cmocka_unit_test(a_json_schema_in_its_own_right_is_listed_as_written),
        cmocka_unit_test(spelling_and_other_tools_change_nothing),
        cmocka_unit_test(every_budget_gives_a_whole_definition),
        cmocka_unit_test(the_version_changes_with_the_definition),
    };

    return cmocka_run_group_tests(tests, open_pool, close_pool);
}
