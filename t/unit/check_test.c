/* Arguments are checked, completed and mended before anything is sent. */
#include "base/json_put.h"
#include "call_support.h"

#define ORDER                                                                  \
    "{type: object, required: [lines], properties: {note: {type: string}, "    \
    "due: {type: string, format: date}, gift: {type: boolean, nullable: "      \
    "true}, tags: {type: object, additionalProperties: {type: integer}}, "     \
    "lines: {type: array, items: {type: object, required: [sku, unit], "       \
    "properties: {sku: {type: string}, unit: {type: string, default: kg}, "    \
    "qty: {type: integer}, size: {enum: [S, 'é', 1.5]}}}}}}"

TEST(a_required_argument_is_given_or_implied)
{
    load(with("delete",
              "parameters: [{name: status, in: query, required: true}, "
              "{name: ids, in: query, required: true, schema: {type: array}}, "
              "{name: v, in: query, required: true, schema: {enum: [7]}}, "
              "{name: n, in: query, schema: {default: 1}}, {name: X-V, in: "
              "header, required: true, schema: {type: string, default: a}}]"));
    assert_call("t", "{}", "missing_argument");
    assert_like(message, "*requires: status, ids.");
    assert_call("t", "{'status':'a','ids':[1]}", "/t?status=a&ids=1&v=7");
    assert_head_has("X-V: a");
    assert_call("t", "{'status':'a','ids':[1],'v':null}",
                "/t?status=a&ids=1&v=7");
    assert_call("t", "{'status':'a','ids':[]}", "missing_argument");
    assert_call("t", "{'status':null,'ids':[1]}", "null_not_allowed");

    load(with("delete", "parameters: [{name: ids, in: query}]"));
    assert_call("t", "{'ids':[]}", "missing_argument");

    load(with("get", "parameters: [{name: X-Shop, in: header, required: true, "
                     "schema: {type: integer, default: none}}]"));
    assert_call("t", "{}", "missing_argument");
    caller_header[0] = "x-shop";
    caller_header[1] = "3";
    assert_call("t", "{}", "/t");
    caller_header[0] = NULL;
}

TEST(an_optional_body_needs_its_fields_once_one_is_given)
{
    load(with("post", "requestBody: {content: {application/json: {schema: "
                      "{required: [a], properties: {a: {}, b: {}}}}}}"));
    assert_call("t", "{}", "/t");
    assert_call("t", "{'b':1}", "missing_argument");
}

TEST(a_patch_is_given_no_default)
{
    load(with_content("patch",
                      "application/json: {schema: {required: [state], "
                      "properties: {state: {default: new}, owner: {required: "
                      "[id], properties: {id: {}, name: {}}}}}}"));
    assert_call("t", "{'owner':{'name':1}}", "/t {'owner':{'name':1}}");
}

TEST(values_are_checked_at_any_depth)
{
    load(with_json(ORDER));
    assert_call("t", "{'lines':[{'sku':'a','unit':'g','size':'\\u00e9'}, 7]}",
                "invalid_value");
    assert_like(message, "*'lines?1?' must be of type object, not integer*");
    assert_call("t", "{'lines':[{'sku':'a','size':'s'}]}", "invalid_value");
    assert_like(message, "*'lines?0?.size' must be one of \"S\", \"é\", 1.5*");
    assert_call("t", "{'lines':[{'sku':'a','qty':1.5}]}", "invalid_value");
    assert_call("t", "{'lines':[{'sku':1}]}", "invalid_value");
    assert_call("t", "{'lines':[],'tags':{'a':true}}", "invalid_value");
    assert_call("t", "{'lines':{}}", "invalid_type");
    assert_call("t", "{'lines':[{'unit':'g','unit':'g'}]}", "missing_argument");
    assert_like(message, "*'lines?0?.sku' is required*");
    assert_call("t", "{'lines':[{'sku':'a', 'size':1.50,'qty':1e3,'x':0}]}",
                "/t {'lines':[{'sku':'a', 'size':1.50,'qty':1e3,'x':0,'unit':"
                "'kg'}]}");
}

TEST(only_a_whole_item_of_an_enum_is_allowed)
{
    load(with_json("{properties: {a: {enum: ['x,', y]}, b: {enum: [[x, y], "
                   "z]}, c: {enum: [{k: x, l: x}, ',']}}}"));
    assert_call("t", "{'a':','}", "invalid_value");
    assert_call("t", "{'b':'y'}", "invalid_value");
    assert_call("t", "{'c':'l'}", "invalid_value");
    assert_call("t", "{'a':'y','b':'z','c':','}",
                "/t {'a':'y','b':'z','c':','}");
}

TEST(text_has_enums_and_types_too)
{
    load(with("get", "parameters: [{name: state, in: query, schema: {type: "
                     "string, enum: [open, closed, '7']}}, {name: ids, in: "
                     "query, schema: {type: array, items: {type: integer}}}, "
                     "{name: f, in: query, style: deepObject, schema: "
                     "{properties: {n: {type: integer}}}}]"));
    assert_call("t", "{'state':'close'}", "invalid_value");
    assert_call("t", "{'state':7,'ids':['1',2.0]}", "/t?state=7&ids=1&ids=2");
    assert_call("t", "{'ids':[1,'x']}", "invalid_value");
    assert_call("t", "{'f':{'n':'abc'}}", "invalid_value");
    assert_call("t", "{'f':{'n':null,'m':null},'state':'','ids':'null'}", "/t");
}

TEST(null_and_empty_mean_not_given_unless_they_are_valid)
{
    load(with_json(ORDER));
    assert_call("t", "{'lines':[],'note':null,'due':'','tags':''}",
                "/t {'lines':[]}");
    assert_call("t", "{'lines':[],'note':'','gift':null}",
                "/t {'lines':[],'note':'','gift':null}");
    assert_call("t", "{'lines':[{'qty':null,'sku':'','size':'','unit':'g'}]}",
                "/t {'lines':[{'sku':'','unit':'g'}]}");
    assert_call("t", "{'lines':null}", "invalid_type");
}

TEST(strings_are_turned_back_where_there_is_no_doubt)
{
    load(with_json(ORDER));
    assert_call("t", "{'lines':['{\\'sku\\':\\'5\\',\\'qty\\':\\'5\\'}']}",
                "/t {'lines':[{'sku':'5','qty':5,'unit':'kg'}]}");
    assert_call("t", "{'lines':'\\'[]\\'','gift':'true','note':'{}'}",
                "/t {'lines':[],'gift':true,'note':'{}'}");

    load(with_json("{}"));
    assert_call("t", "{'body':'{\\'a\\':\\'1\\'}'}", "/t {'a':'1'}");
    assert_call("t", "{'body':'5'}", "/t '5'");

    load(with_json("{properties: {a: {oneOf: [{type: integer}, {type: "
                   "string}]}, b: {oneOf: [{type: integer}, {const: all}]}}}"));
    assert_call("t", "{'a':'5','b':'5'}", "/t {'a':'5','b':5}");
    assert_call("t", "{'b':'some'}", "invalid_value");
    assert_like(message, "*must be one of \"all\" or of type integer*");
}

TEST(the_nearest_alternative_gives_the_message)
{
    load(with_json("{oneOf: [{type: object, required: [via, pan], properties: "
                   "{via: {const: card}, pan: {type: string}}}, {type: object, "
                   "required: [via, days], properties: {via: {const: bank}, "
                   "days: {type: integer}}}]}"));
    assert_call("t", "{'body':{'days':'2','via':'bank'}}",
                "/t {'days':2,'via':'bank'}");
    assert_call("t", "{'body':{'days':'x','via':'bank'}}", "invalid_value");
    assert_like(message, "*'body.days' must be of type integer*");
    assert_call("t", "{'body':{'via':'bank'}}", "missing_argument");
    assert_call("t", "{'body':{'via':'cash','pan':'1'}}", "invalid_value");
}

TEST(alternatives_that_recur_take_bounded_work)
{
    load(CAT(with_json("{$ref: '#/n'}"),
             "n: {anyOf: [{type: array, items: {$ref: '#/n'}}, {type: array, "
             "items: {$ref: '#/n'}, title: b}, {$ref: '#/m'}]}\n"
             "m: {type: array, anyOf: [{$ref: '#/n'}, {$ref: '#/n'}]}"));
    const char *deep = CAT(repeat("[", 200), "1", repeat("]", 200));

    assert_like(call("t", CAT("{'body':", deep, "}")), "/t *");
}

/* The member that tells the branches apart comes last, after the subtree. */
TEST(a_deep_tree_is_checked_to_its_leaves)
{
#define BRANCH(op)                                                             \
    "{type: object, properties: {op: {enum: [" op                              \
    "]}, n: {type: integer}, of: {type: array, items: {$ref: '#/n'}}}}"
    load(CAT(
        with_json("{type: array, items: {$ref: '#/n'}}"),
        "n: {oneOf: [" BRANCH("and") "," BRANCH("or") "," BRANCH("not") "]}"));
    const char *open = CAT("{'body':[", repeat("{'of':[{'op':'or'},", 100));
    const char *close = CAT(repeat("],'op':'not'}", 100), "]}");

    assert_like(call("t", CAT(open, "{'n':'7'}", close)), "/t *{?n?:7}*");
    assert_call("t", CAT(open, "{'n':'x'}", close), "invalid_value");
    assert_like(message, "*of?1?.n' must be of type integer*");
}

TEST(a_value_that_cannot_be_checked_is_refused)
{
    load(CAT(with_json("{$ref: '#/n'}"),
             "n: {type: array, items: {$ref: '#/n'}}"));
    assert_call("t",
                CAT("{'body':", repeat("[", 200), repeat("[],", 100000), "[]",
                    repeat("]", 200), "}"),
                "invalid_value");
    assert_like(message, "*too deeply nested to be checked*");
}

/* Each value is written as it is, and with random parts of it as strings. */
static const char *random_node(int depth, const char **mangled)
{
    const char *inner = "";
    const char *inner_mangled = "";
    const char *number = apr_itoa(pool, (int)random_below(100));

    for (apr_size_t i = depth ? random_below(3) : 0; i > 0; i--) {
        const char *child;

        inner = CAT(inner, random_node(depth - 1, &child), i > 1 ? "," : "");
        inner_mangled = CAT(inner_mangled, child, i > 1 ? "," : "");
    }
    const char *quote = random_below(2) ? "\"" : "";
    *mangled = CAT("{", random_below(2) ? "\"on\":null," : "", "\"n\":", quote,
                   number, quote, ",\"all\":[", inner_mangled, "]}");
    if (!random_below(3)) {
        sz_buf *string = sz_buf_make(pool, 0);

        sz_put_text(string, NULL, *mangled);
        *mangled = sz_buf_cstr(string);
    }
    return CAT("{\"n\":", number, ",\"all\":[", inner, "]}");
}

TEST(a_mangled_value_arrives_as_it_was_meant)
{
    load(CAT(with_json("{type: array, items: {$ref: '#/n'}}"),
             "n: {type: object, properties: {n: {type: integer}, on: {type: "
             "boolean}, all: {type: array, items: {$ref: '#/n'}}}}"));
    for (int round = 0; round < 300; round++) {
        const char *mangled;
        const char *meant = CAT("/t [", random_node(3, &mangled), "]");

        assert_string_equal(call("t", CAT("{'body':[", mangled, "]}")), meant);
    }
}

TEST(what_a_client_adds_to_every_call_is_ignored)
{
    load(with_json("{additionalProperties: true, properties: {action: {}}}"));
    assert_call("t", "{'a':1,'sessionId':2,'b':3,'action':4,'toolCallId':5}",
                "/t {'action':4,'a':1,'b':3}");
    assert_call("t", "{'sessionId':2,'wait_for_previous':true}",
                "/t {'sessionId':2}");
}

TEST(a_near_miss_says_which_is_meant)
{
    static const char *const cases[][2] = {
        {"perPage", "Did you mean 'per_page'?"},
        {"lable", "Did you mean 'label'?"},
        {"labels", "Did you mean 'label'?"},
        {"number", "Did you mean 'issue_number'?"},
        {"isue_numbr", "Did you mean 'issue_number'?"},
        {"title", "Did you mean 'title', inside 'body'?"},
        {"id", "Leave it out."},
        {"tenan", "Leave it out."}};

    plan_document(with(
        "post", "parameters: [{name: per_page, in: query}, {name: label, in: "
                "query}, {name: issue_number, in: query}, {name: tenant, in: "
                "query}, {name: a_id, in: query}, {name: b_id, in: query}], "
                "requestBody: {content: {application/json: {schema: "
                "{properties: {title: {}, label: {}}}}}}"));
    RULE("t", "tenant", .source = SZ_FROM_FILL);
    assert_builds();
    for (apr_size_t i = 0; i < SZ_COUNT_OF(cases); i++) {
        assert_call("t", CAT("{'", cases[i][0], "':1}"), "unknown_argument");
        assert_like(message, CAT("*. ", cases[i][1], " Accepted: *"));
    }
}

TEST(names_fit_every_client_and_the_wire_keeps_the_real_ones)
{
    load(with("get", CAT("parameters: [{name: 'page[size]', in: query}, {name: "
                         "$top, in: query}, {name: top, in: query}, {name: "
                         "'due<', in: query}, {name: 名, in: query}, {name: ",
                         repeat("a", 60), ".b.c.d, in: query}]")));
    assert_like(parameters("t"),
                "page_size: any, top_2: any, top: any, due_lt: "
                "any, argument: any, aa*.b.c.d: any");
    assert_int_equal(strlen(tool("t")->arguments.items[5].name), 64);
    assert_string_equal(text_at(input("t", "argument"), "description"), "名");
    assert_call("t", "{'page_size':1,'top_2':2,'top':3,'due_lt':4}",
                "/t?page%5Bsize%5D=1&$top=2&top=3&due%3C=4");
    assert_call("t", "{'page[size]':1,'$top':2}", "/t?page%5Bsize%5D=1&$top=2");
    assert_call("t", "{'page[size]':1,'page_size':2}", "invalid_type");

    load(with_json("{properties: {'@type': {}}}"));
    assert_call("t", "{'type':1}", "/t {'@type':1}");
    assert_call("t", "{'@type':1}", "/t {'@type':1}");
}

TEST(a_parameter_keeps_both_descriptions_and_its_example)
{
    load(with("get", "parameters: [{name: a, in: query, description: Zone, "
                     "example: 2031W07, schema: {type: string, description: 1 "
                     "is coast}}, {name: b, in: query, description: The id., "
                     "schema: {description: The id}}]"));
    assert_json(input("t", "a"), "{'type':'string','description':'Zone.\\n\\n1 "
                                 "is coast','examples':['2031W07']}");
    assert_json(input("t", "b"), "{'description':'The id.'}");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_required_argument_is_given_or_implied),
        cmocka_unit_test(an_optional_body_needs_its_fields_once_one_is_given),
        cmocka_unit_test(a_patch_is_given_no_default),
        cmocka_unit_test(values_are_checked_at_any_depth),
        cmocka_unit_test(only_a_whole_item_of_an_enum_is_allowed),
        cmocka_unit_test(text_has_enums_and_types_too),
        cmocka_unit_test(null_and_empty_mean_not_given_unless_they_are_valid),
        cmocka_unit_test(strings_are_turned_back_where_there_is_no_doubt),
        cmocka_unit_test(the_nearest_alternative_gives_the_message),
        cmocka_unit_test(alternatives_that_recur_take_bounded_work),
        cmocka_unit_test(a_deep_tree_is_checked_to_its_leaves),
        cmocka_unit_test(a_value_that_cannot_be_checked_is_refused),
        cmocka_unit_test(a_mangled_value_arrives_as_it_was_meant),
        cmocka_unit_test(what_a_client_adds_to_every_call_is_ignored),
        cmocka_unit_test(a_near_miss_says_which_is_meant),
        cmocka_unit_test(
            names_fit_every_client_and_the_wire_keeps_the_real_ones),
        cmocka_unit_test(a_parameter_keeps_both_descriptions_and_its_example),
    };

    return cmocka_run_group_tests(tests, open_pool, close_pool);
}
