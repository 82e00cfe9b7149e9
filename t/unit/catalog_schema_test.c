/* From the schemas of each OpenAPI dialect to JSON Schema 2020-12. */
#include "catalog_support.h"

#include "schema/ecma_regex.h"

#define assert_converts(schema, others, expected)                              \
    do {                                                                       \
        load(taking(schema, others));                                          \
        assert_json(input("t", "v"), expected);                                \
    } while (0)

TEST(nullable_adds_null)
{
    assert_converts("{type: string, nullable: true}", "",
                    "{'type':['string','null']}");
    assert_int_equal(tool("t")->arguments.items->types,
                     SZ_JSON_STRING | SZ_JSON_NULL);
    assert_converts("{type: string, enum: [a], x-nullable: true}", "",
                    "{'type':['string','null'],'enum':['a',null]}");
    assert_converts("{enum: [a, null], nullable: true}", "",
                    "{'enum':['a',null]}");
    assert_converts("{const: 1, nullable: true}", "", "{'enum':[1,null]}");
    assert_converts("{type: [number, null]}", "", "{'type':['number','null']}");
    assert_converts("{oneOf: [{type: string}], nullable: true}", "",
                    "{'oneOf':[{'type':'string'},{'type':'null'}]}");
    assert_converts("{oneOf: [{minimum: 1}], nullable: true}", "",
                    "{'anyOf':[{'minimum':1},{'type':'null'}]}");
    assert_converts(
        "{properties: {a: {allOf: [{$ref: '#/s/n'}], nullable: true}, "
        "b: {$ref: '#/s/n'}}}",
        "n: {type: integer}",
        "{'properties':{'a':{'type':['integer','null']},"
        "'b':{'type':'integer'}}}");
}

TEST(all_of_merges)
{
    assert_converts(
        "{allOf: [{$ref: '#/s/base'}, {required: [b, a], properties: {b: {}, "
        "a: {enum: [y, z, q], maxLength: 9, description: Own}}}]}",
        "base: {type: object, description: Base, required: [a], properties: "
        "{a: {type: string, enum: [x, y, z], maxLength: 3, description: A}}}",
        "{'type':'object','description':'Base','required':['a','b'],"
        "'properties':{'b':{},'a':{'type':'string','description':'Own',"
        "'enum':['y','z'],'maxLength':3}}}");
    assert_converts("{allOf: [{type: number, minimum: 1}, {type: integer, "
                    "minimum: 0, maximum: 5}]}",
                    "", "{'type':'integer','minimum':1,'maximum':5}");
    assert_converts(
        "{allOf: [{anyOf: [{minimum: 1}]}, {oneOf: [{maximum: 2}]}]}", "",
        "{'oneOf':[{'maximum':2}],"
        "'allOf':[{'anyOf':[{'minimum':1}]}]}");
    assert_converts("{$ref: '#/s/n', description: Here, default: 2}",
                    "n: {type: integer, description: There, default: 1}",
                    "{'type':'integer','description':'Here','default':2}");
}

TEST(a_subtype_does_not_choose_among_subtypes_again)
{
    assert_converts(
        "{$ref: '#/s/cat'}",
        "pet: {properties: {kind: {}}, oneOf: [{$ref: '#/s/cat'}]}, "
        "cat: {allOf: [{$ref: '#/s/pet'}, {properties: {purr: {}}}]}",
        "{'properties':{'kind':{},'purr':{}}}");
}

TEST(read_only_leaves_requests_and_write_only_responses)
{
    load(V3 "paths: {/u: {put: {requestBody: &u {required: true, content: "
            "{application/json: {schema: {$ref: '#/user'}}}}, "
            "responses: {201: *u, 202: {}}}}}\n"
            "id: {type: integer, readOnly: true}\n"
            "user: {required: [id, secret], properties: {id: {$ref: '#/id'}, "
            "secret: {writeOnly: true}}}");
    assert_json(at(definition("put_u"), "inputSchema"),
                "{'type':'object','properties':{'secret':{}},"
                "'required':['secret'],'additionalProperties':false}");
    assert_json(at(definition("put_u"), "outputSchema"),
                "{'properties':{'id':{'type':'integer'}},'required':['id']}");
}

TEST(cycles_stay_as_definitions)
{
    assert_converts(
        "{$ref: '#/s/Node'}",
        "Node: {type: object, properties: {next: {$ref: '#/s/Node'}, "
        "tag: {$ref: '#/s/Tag'}}}, Tag: {type: string}",
        "{'$ref':'#/$defs/Node'}");
    assert_json(at(definition("t"), "inputSchema/$defs"),
                "{'Node':{'type':'object','properties':{"
                "'next':{'$ref':'#/$defs/Node'},'tag':{'type':'string'}}}}");
    assert_json(at(described(sz_put_mcp_tool, tool("t"), BUDGET),
                   "inputSchema/properties/v"),
                "{'type':'object','properties':{'next':{'type':'object'},"
                "'tag':{'type':'string'}}}");

    /* Through allOf alone, with no reference left to stop at. */
    load(taking("{$ref: '#/s/a'}", "a: {properties: {'b/c': {allOf: "
                                   "[{$ref: '#/s/a'}, {type: object}]}}}"));
    assert_json(at(definition("t"), "inputSchema/$defs"),
                "{'b_c':{'type':'object','properties':{"
                "'b/c':{'$ref':'#/$defs/b_c'}}}}");

    load(taking("{anyOf: [{$ref: '#/s/x/N'}, {$ref: '#/s/y/N'}]}",
                "x: {N: {items: {$ref: '#/s/x/N'}}}, "
                "y: {N: {not: {$ref: '#/s/y/N'}}}"));
    assert_json(at(definition("t"), "inputSchema/$defs"),
                "{'N':{'items':{'$ref':'#/$defs/N'}},"
                "'N_2':{'not':{'$ref':'#/$defs/N_2'}}}");
}

TEST(values_keep_their_text)
{
    assert_converts("{type: number, default: 0.1, enum: [0.1, 21000000, "
                    "9007199254740993], maximum: 18446744073709551615}",
                    "",
                    "{'type':'number','default':0.1,'enum':[0.1,21000000,"
                    "9007199254740993],'maximum':18446744073709551615}");
}

TEST(older_keywords_are_translated_and_invalid_ones_dropped)
{
    assert_converts("{minimum: 1, exclusiveMinimum: true, maximum: 9, "
                    "exclusiveMaximum: false}",
                    "", "{'exclusiveMinimum':1,'maximum':9}");
    assert_converts("{type: int, required: true, enum: [], minLength: -1, "
                    "maxItems: many, multipleOf: 0, format: 7, oneOf: [], "
                    "properties: [], description: {}, xml: {}, "
                    "x-mcp-header: a, $id: x, dependentRequired: {a: [b, b]}}",
                    "", "{}");
    assert_converts("{type: integer, enum: ['1', x, 1, x], minimum: '0.5'}", "",
                    "{'type':'integer','enum':[1,'x'],'minimum':0.5}");
    assert_converts("{type: Array, minItems: 1.0}", "",
                    "{'type':'array','minItems':1,'items':{}}");
    assert_converts("{items: [{type: string}]}", "",
                    "{'prefixItems':[{'type':'string'}]}");
    assert_converts("{properties: {a: true, b: false, $ref: {type: string}}}",
                    "",
                    "{'properties':{'a':{},'b':{'not':{}},"
                    "'$ref':{'type':'string'}}}");
    assert_converts("{if: {required: [a]}, then: {required: [b]}, "
                    "patternProperties: {'^x\\-': {}}, "
                    "additionalProperties: false}",
                    "",
                    "{'if':{'required':['a']},'then':{'required':['b']},"
                    "'patternProperties':{'^x-':{}},"
                    "'additionalProperties':{'not':{}}}");
    assert_converts("{pattern: '(?i)a'}", "",
                    "{'$comment':'Must match (?i)a'}");
}

TEST(patterns_become_ecma_262)
{
    static const char *const cases[][2] = {
        {"^(?:a|b)+?\\d{1,3}[^\\]a-z-]\\p{Lu}\\u00e9(?=x)$", NULL},
        {"\\_\\-\\:[\\-\\@]", "_-:[\\-@]"},
        {"{id}]", "\\{id\\}\\]"},
        {"[\\w-.]", "[\\w\\-.]"},
        {"\\Aa\\z", ""},
        {"\\p{Alpha}", ""},
        {"[[:alpha:]]", ""},
        {"[z-a]", ""},
        {"[a-\\d]", ""},
        {"a*+", ""},
        {"a{2,1}", ""},
        {"a{,1}", ""},
        {"*a", ""},
        {"(?=a)*", ""},
        {"(?P<n>a)", ""},
        {"(a", ""},
        {"a)", ""},
        {"[a", ""},
        {"a\\", ""}};

    for (apr_size_t i = 0; i < SZ_COUNT_OF(cases); i++) {
        sz_buf *out = sz_buf_make(pool, 0);
        bool is_portable = sz_ecma_regex_translate(out, sz_str_of(cases[i][0]));

        assert_string_equal(is_portable ? sz_buf_cstr(out) : "",
                            cases[i][1] ? cases[i][1] : cases[i][0]);
    }
}

TEST(argument_types_follow_choices)
{
    load(taking("{items: {}, oneOf: [{type: array}, {type: string}]}", ""));
    assert_int_equal(tool("t")->arguments.items->types,
                     SZ_JSON_ARRAY | SZ_JSON_STRING);

    load(taking("{anyOf: [{type: array, items: {type: number}}, {enum: [a]}]}",
                ""));
    const sz_argument *value = tool("t")->arguments.items;

    assert_int_equal(value->types, SZ_JSON_ARRAY | SZ_JSON_STRING);
    assert_int_equal(value->item_types, SZ_JSON_NUMBER | SZ_JSON_INTEGER);
    assert_string_equal(parameters("t"), "v: array|string");
}

TEST(an_enum_that_no_array_matches_is_that_of_its_items)
{
    load(taking(
        "{properties: {a: {type: array, enum: [x, y], items: {type: string}}, "
        "both: {type: array, enum: [x, y], items: {enum: [x, y]}}, "
        "bare: {type: array, enum: [1]}, "
        "right: {type: array, enum: [[1]]}, cycle: {$ref: '#/s/c'}}}",
        "c: {type: array, enum: [x], items: {$ref: '#/s/c'}}"));
    assert_json(input("t", "v/properties/a"),
                "{'type':'array','items':{'type':'string','enum':['x','y']}}");
    assert_json(input("t", "v/properties/both"),
                "{'type':'array','items':{'enum':['x','y']}}");
    assert_json(input("t", "v/properties/bare"),
                "{'type':'array','items':{'enum':[1]}}");
    assert_json(input("t", "v/properties/right"),
                "{'type':'array','enum':[[1]],'items':{}}");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nullable_adds_null),
        cmocka_unit_test(all_of_merges),
        cmocka_unit_test(a_subtype_does_not_choose_among_subtypes_again),
        cmocka_unit_test(read_only_leaves_requests_and_write_only_responses),
        cmocka_unit_test(cycles_stay_as_definitions),
        cmocka_unit_test(values_keep_their_text),
        cmocka_unit_test(
            older_keywords_are_translated_and_invalid_ones_dropped),
        cmocka_unit_test(patterns_become_ecma_262),
        cmocka_unit_test(argument_types_follow_choices),
        cmocka_unit_test(an_enum_that_no_array_matches_is_that_of_its_items),
    };

    return cmocka_run_group_tests(tests, open_pool, close_pool);
}
