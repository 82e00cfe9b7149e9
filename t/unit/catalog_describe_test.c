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
}

TEST(a_card_has_the_first_sentences_in_plain_words)
{
    static const char *const cases[][2] = {
        {"<p>Pay a <code>Bill</code>.</p><p>Now.</p>", "Pay a Bill. Now."},
        {"See [the guide](https://example.com/a_(b)) first",
         "See the guide first"},
        {"Send Bearer <token> if a < b", "Send Bearer <token> if a < b"},
        {"Set a code, e.g. the one of U.S. dollars, as the currency of a shop. "
         "It takes a day.",
         "Set a code, e.g. the one of U.S. dollars, as the currency of a "
         "shop."},
        {"List orders\\n\\nThey come in pages of thirty, with the newest of "
         "them first.",
         "List orders"},
        {"[ <a <", "[ <a <"},
    };

    for (apr_size_t i = 0; i < SZ_COUNT_OF(cases); i++) {
        load(with_description(cases[i][0]));
        assert_string_equal(text_at(card("t"), "description"), cases[i][1]);
    }
}

TEST(a_card_tells_enough_for_a_call)
{
    const char *const cases[][2] = {
        {"{type: string}", "v?"},
        {"{type: integer, nullable: true}", "v?: integer"},
        {"{type: string, format: date}", "v?: date"},
        {"{enum: [open, closed]}", "v?: open|closed"},
        {"{type: integer, enum: [1, 2]}", "v?: 1|2"},
        {"{type: string, enum: ['1', 'a|b', '', file]}",
         "v?: \"1\"|\"a|b\"|\"\"|\"file\""},
        {"{anyOf: [{enum: [a, b]}, {type: 'null'}]}", "v?: a|b"},
        {CAT("{enum: [", repeat("value@,", 20), "]}"), "v?"},
        {"{type: array, items: {type: integer}}", "v?: integer[]"},
        {"{type: array, items: {type: string}}", "v?: string[]"},
        {"{type: array, items: {enum: [a, b]}}", "v?: (a|b)[]"},
    };

    for (apr_size_t i = 0; i < SZ_COUNT_OF(cases); i++) {
        load(taking(cases[i][0], ""));
        assert_string_equal(text_at(card("t"), "parameters"), cases[i][1]);
    }
    load(V3 "paths: {/t: {post: {operationId: t, parameters: [{name: q, in: "
            "query}], requestBody: {content: {application/json: {schema: "
            "{required: [title], properties: {title: {type: string}}}}}}}}}");
    assert_string_equal(text_at(card("t"), "parameters"), "title, q?: any");

    load(answering(CAT("{required: [z], properties: {z: {},",
                       repeat("field@: {},", 500), "}}"),
                   "{}", ""));
    assert_like(text_at(card("t"), "parameters"),
                "z: any, field0[?]: any, *, and 4?? more");
}

static const char *returns_of(const char *response, const char *others)
{
    load(answering("{}", response, others));
    sz_json json = described(sz_put_definition, tool("t"), BUDGET);

    assert_json(at(json, "outputSchema"), "");
    return text_at(json, "returns");
}

TEST(returns_outlines_the_names_of_a_result)
{
    const char *user = "U: {properties: {id: {}, boss: {$ref: '#/s/U'}}}";

    assert_string_equal(
        returns_of("{items: {properties: {by: {$ref: '#/s/U'}, tags: {type: "
                   "array}, to: {items: {$ref: '#/s/U'}}, 'x y': {}}}}",
                   user),
        "[{by{boss=by id} tags[] to[=by] \"x y\"}]");
    assert_string_equal(
        returns_of("{oneOf: [{properties: {a: {}, b: {}}}, {properties: {b: "
                   "{}, c: {anyOf: [{type: string}, {$ref: '#/s/U'}]}}}]}",
                   user),
        "{a b c}");
    assert_like(returns_of(CAT("{properties: {", repeat("f@: {},", 9),
                               "user: {properties: {id: {}, login: {},",
                               repeat("long_name@: {},", 9), "}}}}"),
                           ""),
                "{f0 * user{id login ...}}");
    assert_string_equal(returns_of("{type: boolean}", ""), "boolean");
    assert_string_equal(returns_of("{}", ""), "");
    assert_string_equal(
        returns_of("{$ref: '#/s/L'}", "L: {items: {$ref: '#/s/L'}}"), "array");

    const char *page =
        returns_of(CAT("{properties: {next: {}, rows: {items: {properties: {",
                       repeat("field@: {},", 900), "}}}}}"),
                   "");

    assert_like(page, "{next rows[[]{field0 * ...}]}");
    assert_in_range(strlen(page), 500, 1000);
}

TEST(a_long_input_gives_up_only_its_prose)
{
    load(answering(
        CAT("{properties: {",
            repeat("f@: {type: integer, title: T, maxLength: 5000, minimum: 1, "
                   "description: "
                   "'What it is. And then a long tale of all the ways in which "
                   "it may be used.'},",
                   60),
            "}}"),
        "{}", ""));
    sz_json json = described(sz_put_definition, tool("t"), BUDGET);

    assert_json(at(json, "inputSchema/properties/f59"),
                "{'type':'integer','minimum':1,'description':'What it is.'}");
    assert_like(text_at(json, "description"), "S (*output: true*)");
    assert_like(text_at(input("t", "f59"), "description"), "*may be used.");
}

TEST(an_example_is_shown_where_it_tells_the_form)
{
    load(taking("{type: string, example: 2031W07}", ""));
    assert_json(input("t", "v"), "{'type':'string','examples':['2031W07']}");
    load(taking("{type: integer, example: 7}", ""));
    assert_json(input("t", "v"), "{'type':'integer'}");
}

TEST(a_listed_schema_has_only_what_every_client_takes)
{
    static const char *const cases[][2] = {
        {"{type: array, nullable: true, minItems: 1, items: {type: string}}",
         "{'anyOf':[{'type':'array','minItems':1,'items':{'type':'string'}},"
         "{'type':'null'}]}"},
        {"{enum: [a, b]}", "{'type':'string','enum':['a','b']}"},
        {"{type: string, const: a}", "{'type':'string','enum':['a']}"},
        {"{type: string, nullable: true, enum: [a], default: null}",
         "{'anyOf':[{'type':'string','enum':['a']},{'type':'null'}]}"},
        {"{type: integer, enum: [1, 2], description: Level}",
         "{'type':'integer','description':'Level (enum: [1,2])'}"},
        {"{type: string, enum: ['', a]}",
         "{'type':'string','description':'(enum: [\\'\\',\\'a\\'])'}"},
        {"{type: number, minimum: 0, exclusiveMinimum: true, default: 2}",
         "{'type':'number','default':2,'description':'(exclusiveMinimum: 0)'}"},
        {"{type: string, format: uuid}",
         "{'type':'string','description':'(format: \\'uuid\\')'}"},
        {"{type: string, example: W7}",
         "{'type':'string','description':'(example: \\'W7\\')'}"},
        {"{oneOf: [{type: string}, {type: integer}]}",
         "{'anyOf':[{'type':'string'},{'type':'integer'}]}"},
        {"{type: string, properties: {a: {}}}", "{'type':'string'}"},
        {"{properties: {a: {}}, required: [a, b], not: {required: [c]}, "
         "oneOf: [{required: [d]}, {required: [e]}]}",
         "{'type':'object','properties':{'a':{}},'required':['a']}"},
        {"{type: array, prefixItems: [{type: string}], items: {type: integer}}",
         "{'type':'array','items':{}}"},
    };

    for (apr_size_t i = 0; i < SZ_COUNT_OF(cases); i++) {
        load(taking(cases[i][0], ""));
        assert_json(at(described(sz_put_mcp_tool, tool("t"), BUDGET),
                       "inputSchema/properties/v"),
                    cases[i][1]);
    }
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
    sz_json json = described(sz_put_full_definition, tool("t"), 12000);

    assert_string_equal(text_at(whole, "description"), "S");
    assert_string_equal(sorted(at(json, "inputSchema")),
                        sorted(at(whole, "inputSchema")));
    assert_like(text_at(json, "description"),
                "S (The output schema is shortened*");
    assert_like(sorted(at(json, "outputSchema")), "*anyOf*");

    json = described(sz_put_full_definition, tool("t"), 4000);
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
            described(sz_put_full_definition, catalog->tools, budget);

        assert_json(at(json, "inputSchema/required"), "['last']");
        assert_like(text_at(json, "description"),
                    "*... (*may leave out arguments*");
        described(sz_put_mcp_tool, catalog->tools, budget);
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
    sz_json listed = described(sz_put_mcp_tool, tool("t"), BUDGET);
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
        at(described(sz_put_mcp_tool, tool("t"), BUDGET), "inputSchema"),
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
    return described(sz_put_full_definition, which, BUDGET).text.ptr;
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
            sz_json json = described(sz_put_full_definition, which, budget);

            assert_references_resolve(at(json, "inputSchema"),
                                      at(json, "inputSchema"));
            assert_references_resolve(at(json, "outputSchema"),
                                      at(json, "outputSchema"));
            json =
                at(described(sz_put_definition, which, budget), "inputSchema");
            assert_references_resolve(json, json);
            json = described(sz_put_mcp_tool, which, budget);
            assert_null(strstr(json.text.ptr, "\"type\":["));
            assert_null(strstr(json.text.ptr, "\"oneOf\":"));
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
        cmocka_unit_test(a_card_has_the_first_sentences_in_plain_words),
        cmocka_unit_test(a_card_tells_enough_for_a_call),
        cmocka_unit_test(returns_outlines_the_names_of_a_result),
        cmocka_unit_test(a_long_input_gives_up_only_its_prose),
        cmocka_unit_test(an_example_is_shown_where_it_tells_the_form),
        cmocka_unit_test(a_listed_schema_has_only_what_every_client_takes),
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
