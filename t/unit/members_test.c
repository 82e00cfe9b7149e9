/* Rules inside a body, and the media type that a value calls for. */
#include "base/json_put.h"
#include "call_support.h"

#define FILL .source = SZ_FROM_FILL
#define PATCH_TYPES                                                            \
    "application/json-patch+json: {schema: {type: object}}, "                  \
    "application/merge-patch+json: {schema: {type: object}}, "                 \
    "application/apply-patch+yaml: {schema: {type: object}}"
#define PHOTO                                                                  \
    "{schema: {required: [image], properties: {title: {type: string}, image: " \
    "{type: string, format: binary}}}}"

TEST(a_fill_covers_each_item_of_an_array_body)
{
    plan_document(with_json("{type: array, items: {type: object, required: "
                            "[tenant], properties: {tenant: {type: string}, "
                            "n: {type: integer}}}}"));
    RULE("*", "tenant", FILL);
    RULE("*", "n", .new_name = "count");
    assert_builds();
    assert_json(input("t", "body/items"),
                "{'type':'object','properties':{'count':{'type':'integer'}}}");
    assert_call("t", "{'body':[{'count':'1'},{'x':2}]}",
                "/t [{'n':1,'tenant':'acme'},{'x':2,'tenant':'acme'}]");
    assert_call("t", "{'body':[{},{'tenant':'b'}]}", "unknown_argument");
    assert_call("t", "{'body':[{'Tenant':'b'}]}", "unknown_argument");
    assert_call("t", "{'body':[{'n':1}]}", "unknown_argument");
}

TEST(a_name_that_is_closed_elsewhere_is_closed_in_items)
{
    plan_document(with("post", "parameters: [{name: tenant, in: query}], "
                               "requestBody: {content: {application/json: "
                               "{schema: {type: array}}}}"));
    RULE("*", "tenant", FILL);
    assert_builds();
    assert_call("t", "{'body':[1,{'a':2}]}", "/t?tenant=acme [1,{'a':2}]");
    assert_call("t", "{'body':[{'tenant':2}]}", "unknown_argument");
    assert_call("t", "{}", "/t?tenant=acme");
}

TEST(a_dotted_name_reaches_a_deeper_member)
{
    plan_document(with_json(
        "{additionalProperties: true, properties: {a.b: {}, owner: {type: "
        "object, required: [id], properties: {id: {type: string}, x: {}}}, "
        "rows: {type: array, items: {properties: {cost: {}}}}}}"));
    RULE("t", "body.owner.id", FILL);
    RULE("t", "body.rows.cost", .source = SZ_FROM_NOWHERE);
    RULE("t", "body.a.b", .source = SZ_FROM_NOWHERE);
    assert_builds();
    assert_json(input("t", "owner"), "{'type':'object','properties':{'x':{}}}");
    assert_call("t", "{}", "/t {'owner':{'id':'acme'}}");
    assert_call("t", "{'owner':null,'id':1,'rows':[{'id':2}]}",
                "/t {'owner':{'id':'acme'},'rows':[{'id':2}],'id':1}");
    assert_call("t", "{'owner':{'ID':'b'}}", "unknown_argument");
    assert_call("t", "{'owner':'{\\'id\\':\\'b\\'}'}", "unknown_argument");
    assert_call("t", "{'Owner':{'id':'b'}}", "unknown_argument");
    assert_call("t", "{'owner.id':'b'}", "unknown_argument");
    assert_call("t", "{'rows':[{'cost':0}]}", "unknown_argument");
    assert_call("t", "{'a.b':0}", "unknown_argument");
}

TEST(a_deeper_member_need_not_be_declared)
{
    plan_document(with_json("{type: object}"));
    RULE("t", "body.a.b.c", FILL);
    assert_builds();
    assert_call("t", "{}", "/t {'a':{'b':{'c':'acme'}}}");
    assert_call("t", "{'body':{'a':[{'b':null},{'x':1}]}}",
                "/t {'a':[{'b':{'c':'acme'}},{'x':1,'b':{'c':'acme'}}]}");
    assert_call("t", "{'body':{'a':'{}'}}", "invalid_type");
    assert_call("t", "{'body':{'a':{'B':{'c':1}}}}", "unknown_argument");

    plan_document(with_content("post", "application/x-www-form-urlencoded: "
                                       "{schema: {properties: {a: {}}}}"));
    RULE("t", "body.a.b", FILL);
    assert_builds();
    assert_call("t", "{'a':{'c':1}}", "/t a%5Bc%5D=1&a%5Bb%5D=acme");
    assert_call("t", "{'a':{'b][':1}}", "unknown_argument");

    plan_document(with_json("{properties: {a: {type: string}}}"));
    RULE("t", "body.a.b", FILL);
    assert_like(build(), "conf:4: no tool*\"body.a.b\"");
}

static const char *random_value(int depth)
{
    static const char *const scalars[] = {"null", "\"\"", "7", "\"evil\""};
    static const char *const keys[] = {"owner", "owner", "Owner",
                                       "id",    "ID",    "\\u0069d",
                                       "x",     "x",     "owner.id"};
    apr_size_t kind = depth ? random_below(6) : 0;
    sz_buf *out = sz_buf_make(pool, 0);

    if (kind == 0) {
        return RANDOM_OF(scalars);
    }
    if (kind == 1) {
        sz_put_text(out, NULL, random_value(depth - 1));
        return sz_buf_cstr(out);
    }
    sz_buf_putc(out, kind == 2 ? '[' : '{');
    for (apr_size_t i = random_below(3); i > 0; i--) {
        sz_put_raw(out, kind == 2 ? NULL : RANDOM_OF(keys),
                   sz_str_of(random_value(depth - 1)));
    }
    sz_buf_putc(out, kind == 2 ? ']' : '}');
    return sz_buf_cstr(out);
}

/* As a backend that ignores case would read the member at `path`. */
static void assert_filled(sz_json value, const char *const *path)
{
    sz_json_iter children = sz_json_children(value);
    bool is_found = value.type == SZ_JSON_ARRAY;
    sz_json key;
    sz_json child;

    if (!*path) {
        assert_str_is(value.text, "\"acme\"");
        return;
    }
    while (sz_json_next(&children, &key, &child)) {
        if (!key.type || sz_ascii_is(sz_json_string(pool, key), *path)) {
            assert_filled(child, key.type ? path + 1 : path);
            is_found = true;
        }
    }
    assert_true(is_found);
}

TEST(no_body_gets_around_a_fill)
{
    static const char *const path[] = {"owner", "id", NULL};
    static const char *const schemas[] = {
        "{type: [object, array]}",
        "{type: array, items: {properties: {owner: {type: object}}}}",
        "{anyOf: [{items: {}}, {properties: {owner: {required: [id]}}}]}"};

    for (apr_size_t i = 0; i < SZ_COUNT_OF(schemas); i++) {
        int sent = 0;

        plan_document(with_json(schemas[i]));
        RULE("t", "body.owner.id", FILL);
        assert_builds();
        for (int round = 0; round < 2000; round++) {
            if (*call("t", CAT("{'body':", random_value(4), "}")) == '/') {
                assert_filled(sz_json_parse(pool, request.body, NULL), path);
                sent++;
            }
        }
        assert_true(sent > 100);
    }
}

TEST(a_deferred_argument_waits_for_a_fill)
{
    plan_document(
        with("get",
             "parameters: [{name: a, in: query}, {name: a, in: cookie}], "
             "x-sezzlee: {arguments: [{name: a, hidden: {kind: deferred}}]}"));
    assert_string_equal(build(), "");
    assert_like(join(catalog->warnings),
                "*left out: its argument a is deferred*");
    RULE("t", "a", FILL);
    assert_builds();
    assert_call("t", "{}", "/t?a=acme");
    assert_head_has("Cookie: a=acme");
}

TEST(a_patch_goes_as_what_it_is)
{
    load(with_content("patch", PATCH_TYPES));
    assert_call("t", "{'body':{'a':null}}", "/t {'a':null}");
    assert_head_has("Content-Type: application/merge-patch+json");
    assert_call("t", "{'body':[{'op':'remove','path':'/a'}]}",
                "/t [{'op':'remove','path':'/a'}]");
    assert_head_has("Content-Type: application/json-patch+json");
    assert_call("t", "{'body':[{'op':'remove'}]}", "missing_argument");
    assert_call("t", "{'body':[{'op':'drop','path':'/a'}]}", "invalid_value");

    RULE("t", "body.spec.owner", FILL);
    assert_builds();
    assert_call("t", "{'body':[{'op':'remove','path':'/spec'}]}",
                "invalid_type");

    load(with_content("patch", "application/merge-patch+json: {schema: "
                               "{required: [b], properties: {a: {type: "
                               "integer}, b: {type: integer}}}}"));
    assert_call("t", "{'a':null}", "/t {'a':null}");
}

TEST(a_file_makes_the_body_multipart)
{
    load(with_content("post", "application/json: " PHOTO
                              ", multipart/form-data: " PHOTO));
    assert_like(call("t", "{'title':'a','image':{'text':'x','name':'a.jpg'}}"),
                "*name=\"title\"\r\n\r\na\r\n*filename=\"a.jpg\"\r\n"
                "Content-Type: image/jpeg\r\n\r\nx\r\n*");
    assert_head_has("Content-Type: multipart/form-data; boundary=*");
    assert_call("t", "{'image':'eA=='}", "/t {'image':'eA=='}");

    load(with_content("post", "application/json: {schema: {required: [url], "
                              "properties: {url: {}}}}, "
                              "multipart/form-data: " PHOTO));
    assert_call("t", "{'url':'u'}", "/t {'url':'u'}");
    assert_like(call("t", "{'image':{'base64':'iVBORw0KGgo='}}"),
                "*Content-Type: image/png*");
}

TEST(a_guessed_type_is_one_that_the_document_lists)
{
    static const char *const cases[][3] = {
        {"image/png: {}, image/jpeg: {}", "a.jpg", "image/jpeg"},
        {"image/*: {}", "a.jpg", "image/jpeg"},
        {"image/png: {}", "a.jpg", "image/png"},
        {"application/octet-stream: {}", "a.jpg", "application/octet-stream"},
        {"'*/*': {}", "a.csv", "text/csv; charset=utf-8"},
        {"'*/*': {}", "a.unknown", "application/octet-stream"}};

    for (apr_size_t i = 0; i < SZ_COUNT_OF(cases); i++) {
        load(with_content("put", cases[i][0]));
        assert_call("t",
                    CAT("{'body':{'text':'x','name':'", cases[i][1], "'}}"),
                    "/t x");
        assert_like(sz_str_dup(pool, request.head),
                    CAT("*\r\nContent-Type: ", cases[i][2], "\r\n*"));
    }
}

TEST(an_array_is_sent_as_a_sequence)
{
    plan_document(with_content("post", "application/jsonl: {itemSchema: "
                                       "{properties: {n: {type: integer}}}}"));
    assert_builds();
    assert_call("t", "{'body':[{'n':\n1},{'n':'2'}]}", "/t {'n':1}\n{'n':2}\n");
    assert_call("t", "{'body':'{}\\n{}'}", "/t {}\n{}");
    RULE("t", "n", FILL);
    assert_builds();
    assert_call("t", "{'body':[{}]}", "/t {'n':'acme'}\n");
    assert_call("t", "{'body':'{}\\n{}'}", "invalid_type");

    load(with_content("post",
                      "multipart/mixed: {schema: {type: array, prefixItems: "
                      "[{type: object}], items: {}}, itemEncoding: "
                      "{contentType: image/*}}"));
    assert_like(call("t", "{'body':[{'n':1},{'text':'x','name':'a.jpg'}]}"),
                "/t --*\r\nContent-Type: application/json\r\n\r\n{\"n\":1}\r\n"
                "--*\r\nContent-Type: image/jpeg\r\n\r\nx\r\n--*--\r\n");
    assert_head_has("Content-Type: multipart/mixed; boundary=*");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fill_covers_each_item_of_an_array_body),
        cmocka_unit_test(a_name_that_is_closed_elsewhere_is_closed_in_items),
        cmocka_unit_test(a_dotted_name_reaches_a_deeper_member),
        cmocka_unit_test(a_deeper_member_need_not_be_declared),
        cmocka_unit_test(no_body_gets_around_a_fill),
        cmocka_unit_test(a_deferred_argument_waits_for_a_fill),
        cmocka_unit_test(a_patch_goes_as_what_it_is),
        cmocka_unit_test(a_file_makes_the_body_multipart),
        cmocka_unit_test(a_guessed_type_is_one_that_the_document_lists),
        cmocka_unit_test(an_array_is_sent_as_a_sequence),
    };

    return cmocka_run_group_tests(tests, open_pool, close_pool);
}
