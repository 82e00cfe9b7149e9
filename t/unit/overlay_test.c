/* JSONPath, and overlays. */
#include "catalog_support.h"

#include "document/jsonpath.h"
#include "document/overlay.h"
#include "document/yaml.h"

static sz_json parsed(const char *json)
{
    sz_json value = sz_json_parse(pool, sz_str_of(requoted(json)), NULL);

    assert_int_not_equal(value.type, SZ_JSON_ABSENT);
    return value;
}

/* The values, or the fault. */
static const char *selected(const char *json, const char *path)
{
    const char *fault;
    const sz_jsonpath_term *query = sz_jsonpath_parse(path, &fault, pool);
    apr_array_header_t *found = apr_array_make(pool, 0, sizeof(sz_draft *));
    sz_buf *out = sz_buf_make(pool, 0);

    if (query) {
        fault = sz_jsonpath_select(query, sz_draft_make(parsed(json), pool),
                                   &(apr_uint64_t){100000}, found);
    }
    for (int i = 0; i < found->nelts; i++) {
        sz_draft_write(out, APR_ARRAY_IDX(found, i, sz_draft *));
    }
    return fault ? fault : sz_buf_cstr(out);
}

TEST(queries_select_in_order)
{
    const char *json =
        "{'n':[0,1,2,3],'/a b':{'x-y':1.0},'o':[{'id':'ab','v':[1]},"
        "{'id':'\\u00e9b','v':[1.0],'z':null},{'id':7}]}";
    static const char *const cases[][2] = {
        {"$['/a b'].x-y", "1.0"},
        {"$.n[-1, 0]", "3,0"},
        {"$.n[1:]", "1,2,3"},
        {"$.n[::-2]", "3,1"},
        {"$.n[9]", ""},
        {"$..v[*]", "1,1.0"},
        {"$.n[?@ > 0 && !(@ >= 3) || @ == 0]", "0,1,2"},
        {"$.o[?@.z].v", "[1.0]"},
        {"$.o[?@.z == @.none].id", "'ab',7"},
        {"$.o[?@.v == $.o[0].v].v", "[1],[1.0]"},
        {"$.o[?length(@.id) == 2].v", "[1],[1.0]"},
        {"$.o[?count(@.*) < 2].id", "7"},
        {"$.o[?value(@..id) == 7].id", "7"},
        {"$.o[?match(@.id, '.b')].v", "[1],[1.0]"},
        {"$.o[?match(@.id, 'b')]", ""},
        {"$.o[?match(@.id, 'a|abc')]", ""},
        {"$.o[?match(@.id, 'a|a[a-z]*')].id", "'ab'"},
        {"$.o[?search(@.id, \"a\")].id", "'ab'"}};

    for (apr_size_t i = 0; i < SZ_COUNT_OF(cases); i++) {
        assert_string_equal(selected(json, cases[i][0]), requoted(cases[i][1]));
    }
}

TEST(what_is_not_jsonpath_is_refused_with_its_place)
{
    static const char *const cases[][2] = {
        {"paths", "expected $ at paths"},
        {"$.paths./a", "expected * at /a"},
        {"$[?@.a =~ /b/]", "expected ] at =~ /b/]"},
        {"$[?@.* == 1]", "expected a single value*"},
        {"$[?1]", "expected a comparison*"},
        {"$[(@.length-1)]", "expected a name in quotes*"},
        {"$['a", "expected a string*"},
        {"$[01]", "expected an index*"},
        {"$.a~", "expected a dot*"},
        {"$[?match(@, '(')]", "the regular expression*"}};

    for (apr_size_t i = 0; i < SZ_COUNT_OF(cases); i++) {
        assert_like(selected("['a']", cases[i][0]), cases[i][1]);
    }
    assert_like(selected("[]", CAT("$[?", repeat("(", 100000))),
                "expected at most 1000 terms*");
    assert_like(selected(CAT(repeat("[", 40), repeat("]", 40)),
                         CAT("$", repeat("..*", 20))),
                "it visits too many values");
}

TEST(random_text_is_a_query_or_a_fault)
{
    static const char *const pieces[] = {
        "$",   "@",  ".",  "..", "[",  "]",      "?",      "*",   "a",
        "'a'", "'",  "\\", "0",  "-1", ":",      ",",      "(",   ")",
        "!",   "==", "<",  "&&", " ",  "count(", "match(", "[?@", "[0]"};
    int queries = 0;

    for (int i = 0; i < 20000; i++) {
        const char *path = "$";

        for (apr_size_t left = random_below(8); left; left--) {
            path = CAT(path, RANDOM_OF(pieces));
        }
        const char *result = selected("{'a':[{'a':'a'},0]}", path);

        if (strncmp(result, "expected ", strlen("expected ")) != 0) {
            parsed(CAT("[", result, "]"));
            queries++;
        }
    }
    assert_true(queries > 1000);
}

/* The new text, or the error. */
static const char *overlaid(const char *json, const char *actions)
{
    sz_loader *loader = sz_loader_make(pool, pool);
    sz_buf *overlay = sz_buf_make(pool, 0);
    apr_size_t line;

    assert_null(sz_yaml_to_json(
        overlay, sz_str_of(CAT("overlay: 1.0.0\nactions: ", actions)), &line,
        pool));
    sz_tree *tree =
        sz_tree_make(pool, "o", sz_json_trusted(sz_buf_str(overlay)));
    sz_json result =
        sz_overlay_apply(loader, "conf:1", parsed(json), tree->root);

    return loader->error ? loader->error : sz_str_dup(pool, result.text);
}

TEST(actions_merge_append_and_remove_in_order)
{
    static const char *const cases[][3] = {
        {"{'z':{'n':1.50,'\\u0061':{'l':[1],'s':'x'}},'big':"
         "18446744073709551616}",
         "[{target: $.z, update: {a: {l: [2], s: y, new: 0.10}}}]",
         "{'z':{'n':1.50,'\\u0061':{'l':[1,2],'s':'y','new':0.10}},'big':"
         "18446744073709551616}"},
        {"{'l':[]}",
         "[{target: $.l, update: {a: 1}}, {target: '$.l[0,0]', update: {b: "
         "[2]}}]",
         "{'l':[{'a':1,'b':[2]}]}"},
        {"[{'a':1},{'a':2},{'a':1}]",
         "[{target: '$[?@.a == 1]', remove: true, update: {}}]", "[{'a':2}]"},
        {"{'a':{'a':1},'a':{'a':2}}",
         "[{target: $..a, remove: true}, {target: $, update: {a: 3}}]",
         "{'a':3}"},
        {"{'a':{'b':1},'c':null}",
         "[{target: $, update: {a: null, c: {d: 1}}}]",
         "{'a':{'b':1},'c':{'d':1}}"},
        {"{'a':{'b':1},'c':{}}", "[{target: $.c, copy: $.a}]",
         "{'a':{'b':1},'c':{'b':1}}"}};

    for (apr_size_t i = 0; i < SZ_COUNT_OF(cases); i++) {
        assert_string_equal(overlaid(cases[i][0], cases[i][1]),
                            requoted(cases[i][2]));
    }
    assert_string_equal(overlaid(CAT("{", repeat("'k@':@,", 40), "'z':0}"),
                                 "[{target: '$[?@ != 7]', remove: true}, "
                                 "{target: $, update: {k3: 1, k7: 2}}]"),
                        "{\"k7\":2,\"k3\":1}");
}

TEST(work_is_bounded_for_the_whole_overlay)
{
    const char *nest = CAT(repeat("[", 40), repeat("]", 40));
    const char *action = "{target: '$[?count($..*..*..*..*) > 0]'},";

    assert_string_equal(overlaid(nest, CAT("[", action, "]")), nest);
    assert_like(overlaid(nest, CAT("[", repeat(action, 1000), "]")),
                "*it visits too many values");
    /* Backtracking would try a billion ways for each string. */
    assert_string_equal(selected(CAT("['", repeat("a", 45), "']"),
                                 "$[?match(@, '(a|aa)*[bc]')]"),
                        "");
}

TEST(an_action_that_cannot_be_applied_stops_start_up)
{
    static const char *const cases[][2] = {
        {"[{target: $.b, remove: true}]",
         "/0: $.b matches nothing in the document"},
        {"[{target: a, remove: true}]", "/0: a is not JSONPath*"},
        {"[{target: $.a, updates: {}}]",
         "/0/updates: an overlay has no such member here"},
        {"[{target: $.a, remove: 1}]", "/0: remove must be*"},
        {"[{update: {}}]", "/0: an action needs a target*"},
        {"[{target: $, remove: true}]", "/0: the whole document*"},
        {"[{target: $, update: {a: [1]}}]", "/0: \"a\" is of type object*"},
        {"[{target: $, update: {}, update: {}}]", "/0/update: written twice"}};

    for (apr_size_t i = 0; i < SZ_COUNT_OF(cases); i++) {
        assert_like(overlaid("{'a':{}}", cases[i][0]),
                    CAT("conf:1: o#/actions", cases[i][1]));
    }
    assert_like(overlaid("{}", "[]"), "*needs a list of actions");
}

TEST(a_removal_does_not_pass_over_referenced_operations)
{
    const char *json =
        "{\"paths\":{\"/a\":{\"delete\":{}},\"/b\":{\"$ref\":\"b.json\"}}}";

    assert_non_null(strstr(
        overlaid(json, "[{\"target\":\"$.paths.*.delete\",\"remove\":true}]"),
        "cannot see the operations of /b"));
    assert_string_equal(
        overlaid(json,
                 "[{\"target\":\"$.paths['/a'].delete\",\"remove\":true}]"),
        "{\"paths\":{\"/a\":{},\"/b\":{\"$ref\":\"b.json\"}}}");
}

TEST(overlays_curate_a_document)
{
    const char *overlays[] = {
        write_file(
            "1.yaml",
            "overlay: 1.0.0\nactions: [{target: $.paths.*.get, "
            "update: {x-sezzlee: {toolName: first, description: New}}}]"),
        write_file(
            "2.json",
            requoted("{'overlay':'1.0.1','actions':[{'target':'$..x-sezzlee',"
                     "'update':{'toolName':'second'}}]}"))};

    plan_document(V3 "paths: {/a: {get: {}}}");
    last_document()->overlays = (sz_names){overlays, 2};
    assert_builds();
    assert_string_equal(tool("second")->summary, "New");
    assert_like(join(catalog->files), "*/api.yaml|*/1.yaml|*/2.json");

    overlays[1] = last_document()->file;
    assert_like(build(), "conf:1: *api.yaml#: not an OpenAPI Overlay*");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(queries_select_in_order),
        cmocka_unit_test(what_is_not_jsonpath_is_refused_with_its_place),
        cmocka_unit_test(random_text_is_a_query_or_a_fault),
        cmocka_unit_test(actions_merge_append_and_remove_in_order),
        cmocka_unit_test(work_is_bounded_for_the_whole_overlay),
        cmocka_unit_test(an_action_that_cannot_be_applied_stops_start_up),
        cmocka_unit_test(a_removal_does_not_pass_over_referenced_operations),
        cmocka_unit_test(overlays_curate_a_document),
    };

    return cmocka_run_group_tests(tests, open_pool, close_pool);
}
