/* What JSON Schema has no word for: discriminators, and examples. */
#include "catalog_support.h"

#include "openapi/definition.h"
#include "schema/example.h"

#define REF(name) "{$ref: '#/components/schemas/" name "'}"
#define EXTENDS(name, property)                                                \
    "{allOf: [" REF(name) ", {properties: {" property ": {type: integer}}}]}"

static void load_with(const char *schema, const char *named)
{
    load(CAT(taking(schema, ""), "components: {schemas: {", named, "}}"));
}

static const char *values_of(sz_json schema)
{
    sz_json tag = at(schema, "properties/kind");

    return sorted(at(tag, at(tag, "const").type ? "const" : "enum"));
}

/* The values of "kind" in a schema, then in each branch with its other
 * properties. */
static const char *outline(sz_json schema)
{
    const char *text = values_of(schema);
    sz_json branches = at(schema, at(schema, "oneOf").type ? "oneOf" : "anyOf");
    sz_json branch;

    for (sz_json_iter all = sz_json_children(branches);
         sz_json_next(&all, NULL, &branch);) {
        sz_json_iter properties = sz_json_children(at(branch, "properties"));
        sz_json key;
        sz_json value;

        text = CAT(text, " | ", values_of(branch));
        while (sz_json_next(&properties, &key, &value)) {
            if (!sz_json_string_is(key, "kind")) {
                text =
                    CAT(text, " ", sz_str_dup(pool, sz_json_string(pool, key)));
            }
        }
    }
    return text;
}

#define assert_outline(schema, named, expected)                                \
    do {                                                                       \
        load_with(schema, named);                                              \
        assert_string_equal(outline(input("t", "v")), requoted(expected));     \
    } while (0)

TEST(the_branches_of_a_choice_get_their_values)
{
    const char *named = "A: {properties: {kind: {type: string}, a: {}}}, B: "
                        "{properties: {b: {}}}, "
                        "C: {properties: {kind: {const: sea}}}, D: "
                        "{properties: {kind: {enum: [c, d]}}}";

    assert_outline("{oneOf: [" REF("A") "," REF(
                       "B") "], discriminator: {propertyName: kind, "
                            "mapping: {x: '#/components/schemas/A', y: A}}}",
                   named, " | ['x','y'] a | ['B'] b");
    assert_outline("{anyOf: [" REF("C") "," REF(
                       "D") ", {properties: {e: {}}}], "
                            "discriminator: {propertyName: kind}}",
                   named, " | 'sea' | ['d'] |  e");
}

TEST(a_base_offers_its_subtypes)
{
    const char *children = "Cat: " EXTENDS("Pet", "lives") ", Dog: " EXTENDS(
        "Pet", "tricks") ", "
                         "Pug: " EXTENDS(
                             "Dog",
                             "folds") ", Pet: {additionalProperties: false, ";

    /* OpenAPI 3, with a mapping of some. */
    const char *mapped =
        CAT(children, "properties: {kind: {type: string}}, discriminator: "
                      "{propertyName: kind, mapping: {dog: Dog}}}");
    assert_outline(REF("Pet"), mapped,
                   "['dog','Cat','Pug'] | ['dog'] tricks | ['Cat'] lives | "
                   "['Pug'] folds tricks");
    assert_json(input("t", "v/additionalProperties"), "");
    assert_outline(REF("Dog"), mapped,
                   "['Pug','dog'] | ['Pug'] folds | ['dog']");

    /* Swagger 2.0. */
    const char *bare = CAT(
        children, "properties: {kind: {type: string}}, discriminator: kind}");
    assert_outline(REF("Cat"), bare, "['Cat']");
    assert_outline(REF("Pet"), bare,
                   "['Cat','Dog','Pug','Pet'] | ['Cat'] lives | ['Dog'] tricks "
                   "| ['Pug'] folds tricks | ['Pet']");

    /* The document's own enum spells the values, and has one of no subtype. */
    assert_outline(REF("Pet"),
                   CAT(children, "properties: {kind: {enum: [cat, dog, pug, "
                                 "eel]}}, discriminator: kind}"),
                   "['cat','dog','pug','eel'] | ['cat'] lives | ['dog'] tricks "
                   "| ['pug'] folds tricks | ['eel']");

    assert_outline(REF("Pet"),
                   "Pet: {discriminator: kind}, Cat: "
                   "{x-ms-discriminator-value: felis, allOf: [" REF("Pet") "]}",
                   "['felis','Pet'] | ['felis'] | ['Pet']");
}

TEST(subtypes_that_hold_their_base_end)
{
    load_with(
        "{type: array, items: " REF("Node") "}",
        "Node: {discriminator: {propertyName: kind, mapping: {not: Not}}}, "
        "Not: {allOf: [" REF("Node") "], properties: {of: " REF("Node") "}}");
    assert_json(at(definition("t"), "inputSchema/$defs/Not/properties"),
                "{'kind':{'enum':['not']},'of':{'$ref':'#/$defs/Node'}}");
}

TEST(the_fields_of_subtypes_are_arguments)
{
    load(V3 "paths: {/t: {post: {operationId: t, requestBody: {required: true, "
            "content: "
            "{application/json: {schema: " REF(
                "Pet") "}}}}}}\n"
                       "components: {schemas: {Pet: {required: [kind], "
                       "properties: {kind: {type: string}}, "
                       "discriminator: {propertyName: kind, mapping: {cat: "
                       "Cat, dog: Dog}}}, "
                       "Cat: {allOf: [" REF(
                           "Pet") "], required: [lives], properties: {lives: "
                                  "{type: integer, "
                                  "description: Left}, age: {type: integer}}}, "
                                  "Dog: {allOf: [" REF(
                                      "Pet") "], properties: {age: {type: "
                                             "string}}}}}");
    assert_string_equal(
        parameters("t"),
        "kind: string (required), age: string|integer, lives: integer");
    assert_json(input("t", "kind/enum"), "['cat','dog']");
    assert_string_equal(text_at(input("t", "lives"), "description"),
                        "Required, and only used, if kind is \"cat\". Left");
    assert_string_equal(text_at(input("t", "age"), "description"),
                        "Only if kind is \"cat\",\"dog\".");
}

static const sz_edge *edge_of_v(void)
{
    return tool("t")->definition->input.schema->edges;
}

TEST(an_enum_that_may_lack_values_is_open)
{
    load(taking("{enum: [a], x-ms-enum: {modelAsString: true}}", ""));
    assert_true(edge_of_v()->schema->has_open_enum);
    load(taking("{enum: [a], x-ms-enum: {modelAsString: false}}", ""));
    assert_false(edge_of_v()->schema->has_open_enum);
}

TEST(an_example_is_shown_where_nothing_else_tells_the_form)
{
    static const char *const cases[][2] = {
        {"{type: string, example: 12-AB}", "\"12-AB\""},
        {"{type: string, examples: [null, 12-AB]}", "\"12-AB\""},
        {"{$ref: '#/s/Code', example: near}", "\"near\""},
        {"{$ref: '#/s/Code'}", "\"far\""},
        {"{type: object, example: {a: 1.50}}", "{\"a\":1.50}"},
        {"{type: array, items: {type: string}, example: ['a:1']}", "[\"a:1\"]"},
        {"{type: string, example: string}", ""},
        {"{type: string, example: 12-AB, description: Such as 12-AB}", ""},
        {"{type: string, format: date, example: '2000-01-01'}", ""},
        {"{type: string, writeOnly: true, example: hunter2}", ""},
        {"{type: integer, example: 1}", ""},
        {"{properties: {a: {}}, example: {a: 1}}", ""}};

    for (apr_size_t i = 0; i < SZ_COUNT_OF(cases); i++) {
        load(taking(cases[i][0], "Code: {type: string, example: far}"));
        const sz_text *shown = sz_example_worth_showing(edge_of_v());

        assert_string_equal(shown ? shown->bytes : "", cases[i][1]);
    }
    load(taking(
        "{properties: {week: {type: string}}, example: {week: 2031W07}}", ""));
    assert_json(input("t", "v/properties/week/examples"), "['2031W07']");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_branches_of_a_choice_get_their_values),
        cmocka_unit_test(a_base_offers_its_subtypes),
        cmocka_unit_test(subtypes_that_hold_their_base_end),
        cmocka_unit_test(the_fields_of_subtypes_are_arguments),
        cmocka_unit_test(an_enum_that_may_lack_values_is_open),
        cmocka_unit_test(an_example_is_shown_where_nothing_else_tells_the_form),
    };

    return cmocka_run_group_tests(tests, open_pool, close_pool);
}
