/* Arguments in a path, a query, headers and cookies. */
#include "compose/headers.h"
#include "compose_support.h"

#define STRING .types = SZ_JSON_STRING
#define INTEGER .types = SZ_JSON_INTEGER

/* The style examples of OpenAPI 3.2, for an empty string, a string, an array
 * and an object. NULL is a cell that the specification leaves undefined. */
static const struct {
    sz_place place;
    sz_style style;
    unsigned explode;
    const char *cells[4];
} table[] = {
    {SZ_IN_PATH,
     SZ_STYLE_MATRIX,
     0,
     {"invalid_path_type", "/;color=blue", "/;color=blue,black,brown",
      "/;color=R,100,G,200,B,150"}},
    {SZ_IN_PATH,
     SZ_STYLE_MATRIX,
     1,
     {"invalid_path_type", "/;color=blue",
      "/;color=blue;color=black;color=brown", "/;R=100;G=200;B=150"}},
    {SZ_IN_PATH,
     SZ_STYLE_LABEL,
     0,
     {"invalid_path_type", "/.blue", "/.blue,black,brown",
      "/.R,100,G,200,B,150"}},
    {SZ_IN_PATH,
     SZ_STYLE_LABEL,
     1,
     {"invalid_path_type", "/.blue", "/.blue.black.brown",
      "/.R=100.G=200.B=150"}},
    {SZ_IN_PATH,
     SZ_STYLE_SIMPLE,
     0,
     {"invalid_path_type", "/blue", "/blue,black,brown", "/R,100,G,200,B,150"}},
    {SZ_IN_PATH,
     SZ_STYLE_SIMPLE,
     1,
     {"invalid_path_type", "/blue", "/blue,black,brown", "/R=100,G=200,B=150"}},
    {SZ_IN_HEADER,
     SZ_STYLE_SIMPLE,
     0,
     {"", "blue", "blue,black,brown", "R,100,G,200,B,150"}},
    {SZ_IN_HEADER,
     SZ_STYLE_SIMPLE,
     1,
     {"", "blue", "blue,black,brown", "R=100,G=200,B=150"}},
    {SZ_IN_QUERY,
     SZ_STYLE_FORM,
     0,
     {"/?color=", "/?color=blue", "/?color=blue,black,brown",
      "/?color=R,100,G,200,B,150"}},
    {SZ_IN_QUERY,
     SZ_STYLE_FORM,
     1,
     {"/?color=", "/?color=blue", "/?color=blue&color=black&color=brown",
      "/?R=100&G=200&B=150"}},
    {SZ_IN_QUERY,
     SZ_STYLE_SPACE_DELIMITED,
     0,
     {NULL, NULL, "/?color=blue%20black%20brown",
      "/?color=R%20100%20G%20200%20B%20150"}},
    {SZ_IN_QUERY,
     SZ_STYLE_SPACE_DELIMITED,
     1,
     {NULL, NULL, "/?color=blue&color=black&color=brown", NULL}},
    {SZ_IN_QUERY,
     SZ_STYLE_PIPE_DELIMITED,
     0,
     {NULL, NULL, "/?color=blue%7Cblack%7Cbrown",
      "/?color=R%7C100%7CG%7C200%7CB%7C150"}},
    {SZ_IN_QUERY,
     SZ_STYLE_PIPE_DELIMITED,
     1,
     {NULL, NULL, "/?color=blue&color=black&color=brown", NULL}},
    {SZ_IN_QUERY,
     SZ_STYLE_DEEP_OBJECT,
     0,
     {NULL, NULL, NULL,
      "/?color%5BR%5D=100&color%5BG%5D=200&color%5BB%5D=150"}},
    {SZ_IN_QUERY,
     SZ_STYLE_DEEP_OBJECT,
     1,
     {NULL, NULL, NULL,
      "/?color%5BR%5D=100&color%5BG%5D=200&color%5BB%5D=150"}},
    {SZ_IN_COOKIE,
     SZ_STYLE_COOKIE,
     0,
     {"color=", "color=blue", "color=blue,black,brown",
      "color=R,100,G,200,B,150"}},
    {SZ_IN_COOKIE,
     SZ_STYLE_COOKIE,
     1,
     {"color=", "color=blue", "color=blue; color=black; color=brown",
      "R=100; G=200; B=150"}},
    {SZ_IN_COOKIE,
     SZ_STYLE_FORM,
     0,
     {"color=", "color=blue", "color=blue,black,brown",
      "color=R,100,G,200,B,150"}},
    {SZ_IN_COOKIE,
     SZ_STYLE_FORM,
     1,
     {"color=", "color=blue", "color=blue,black,brown", "R=100; G=200; B=150"}},
    /* Swagger 2.0's ssv, pipes and tsv, which may stand in any place. */
    {SZ_IN_QUERY,
     SZ_STYLE_TAB_DELIMITED,
     0,
     {NULL, NULL, "/?color=blue%09black%09brown", NULL}},
    {SZ_IN_PATH,
     SZ_STYLE_PIPE_DELIMITED,
     0,
     {NULL, NULL, "/blue%7Cblack%7Cbrown", NULL}},
    {SZ_IN_HEADER,
     SZ_STYLE_SPACE_DELIMITED,
     0,
     {NULL, NULL, "blue black brown", NULL}},
    {SZ_IN_HEADER,
     SZ_STYLE_TAB_DELIMITED,
     0,
     {NULL, NULL, "blue\tblack\tbrown", NULL}},
};

TEST(writes_each_cell_of_the_style_table)
{
    static const char *const values[] = {"{`color`:``}", "{`color`:`blue`}",
                                         "{`color`:[`blue`,`black`,`brown`]}",
                                         "{`color`:{`R`:100,`G`:200,`B`:150}}"};

    for (apr_size_t row = 0; row < SZ_COUNT_OF(table); row++) {
        sz_place place = table[row].place;
        const sz_argument color[] = {ARGUMENT("color", place,
                                              .style = table[row].style,
                                              .explode = table[row].explode)};
        sz_tool tool = tool_of(place == SZ_IN_PATH ? "/{color}" : "/",
                               LIST_OF(color), SZ_BODY_NONE);

        for (apr_size_t i = 0; i < SZ_COUNT_OF(values); i++) {
            const char *cell = table[row].cells[i];

            if (cell && (place == SZ_IN_PATH || place == SZ_IN_QUERY)) {
                assert_target(values[i], cell);
            }
            else if (cell) {
                assert_header(values[i],
                              place == SZ_IN_COOKIE ? "Cookie" : "color", cell);
            }
        }
    }
}

TEST(keeps_a_path_value_in_its_segment)
{
    static const char *const refused[] = {
        "``",        "`.`",      "`..`",     "`../other`", "`a/./b`",
        "`a\\\\..`", "`..;x`",   "`%2e%2E`", "`..%2fx`",   "`\\u002e`",
        "[]",        "[`a`,``]", "[[`a`]]",  "{}"};
    const sz_argument id[] = {PATH("id")};
    sz_tool tool = tool_of("/a/{id}/b", LIST_OF(id), SZ_BODY_NONE);

    assert_target("{`id`:42}", "/a/42/b");
    assert_target("{`id`:`x\\\\y?z#w %é`}", "/a/x%5Cy%3Fz%23w%20%25%C3%A9/b");
    assert_target("{`id`:`...`}", "/a/.../b");
    assert_target("{`id`:`.a..b.`}", "/a/.a..b./b");
    assert_target("{}", "missing_path_parameter");
    assert_target("{`id`:null}", "missing_path_parameter");
    for (apr_size_t i = 0; i < SZ_COUNT_OF(refused); i++) {
        assert_target(apr_psprintf(pool, "{`id`:%s}", refused[i]),
                      "invalid_path_type");
    }

    sz_argument matrix[] = {PATH("id")};
    matrix->style = SZ_STYLE_MATRIX;
    matrix->explode = 1;
    tool.arguments.items = matrix;
    assert_target("{`id`:{`y`:[{}]}}", "invalid_path_type");
    assert_target("{`id`:[[]]}", "invalid_path_type");

    const sz_argument wide[] = {PATH("id", .allows = SZ_ALLOW_ENCODED_SLASH)};
    tool.arguments.items = wide;
    tool.path = "/a/{id}./b";
    assert_target("{`id`:`x/`}", "invalid_path_type");
    assert_target("{`id`:`x%2F`}", "invalid_path_type");
    assert_target("{`id`:`x/y`}", "/a/x%2Fy./b");
}

TEST(keeps_the_text_of_numbers)
{
    const sz_argument arguments[] = {
        PATH("id", INTEGER),
        QUERY("price", .types = SZ_JSON_NUMBER | SZ_JSON_INTEGER)};
    sz_tool tool = tool_of("/{id}", LIST_OF(arguments), SZ_BODY_NONE);

    assert_target("{`id`:9007199254740993}", "/9007199254740993");
    assert_target("{`id`:21000000,`price`:19.990}", "/21000000?price=19.990");
    assert_target("{`id`:18446744073709551615,`price`:1e+2}",
                  "/18446744073709551615?price=1e%2B2");
    assert_target("{`id`:5.0,`price`:5.0}", "/5?price=5.0");
}

TEST(checks_names_and_types)
{
    const sz_argument arguments[] = {
        PATH("id", INTEGER), QUERY("q", STRING),
        QUERY("on", .types = SZ_JSON_BOOLEAN),
        QUERY("ids", .types = SZ_JSON_ARRAY, .item_types = SZ_JSON_INTEGER),
        QUERY("maybe", .types = SZ_JSON_STRING | SZ_JSON_NULL)};
    sz_tool tool = tool_of("/{id}", LIST_OF(arguments), SZ_BODY_NONE);

    assert_target("{`ids`:[`1`,2],`on`:`true`,`q`:7,`id`:`7`}",
                  "/7?q=7&on=true&ids=1&ids=2");
    assert_target("{`i\\u0064`:7,`maybe`:null,`ids`:[]}", "/7");
    assert_target("{`id`:`seven`}", "invalid_path_type");
    assert_target("{`id`:7.5}", "invalid_path_type");
    assert_target("{`id`:7,`on`:1}", "invalid_type");
    assert_answer_has("'on' must be of type boolean, not integer");
    assert_target("{`id`:7,`q`:[`a`]}", "invalid_type");
    assert_target("{`id`:7,`id`:8}", "invalid_type");
    assert_target("{`id`:7,`q`:null}", "/7");
    assert_target("{`id`:7,`ids`:[null]}", "null_not_allowed");
    assert_target("{`id`:7,`Q`:1}", "unknown_argument");
    assert_answer_has("Accepted: id, q, on, ids, maybe.");
    assert_target("{`id`:7,``:1}", "unknown_argument");
}

TEST(writes_queries)
{
    const sz_argument arguments[] = {
        QUERY("$filter"),
        QUERY("url", .allow_reserved = 1),
        QUERY("rows[]"),
        ARGUMENT("a", SZ_IN_QUERY, .style = SZ_STYLE_DEEP_OBJECT),
        ARGUMENT("csv", SZ_IN_QUERY, .style = SZ_STYLE_FORM),
        ARGUMENT("pipes", SZ_IN_QUERY, .style = SZ_STYLE_PIPE_DELIMITED),
        ARGUMENT("json", SZ_IN_QUERY, .style = SZ_STYLE_CONTENT,
                 .media_type = "application/json")};
    sz_tool tool = tool_of("/", LIST_OF(arguments), SZ_BODY_NONE);

    assert_target("{`$filter`:`a b&c=d+e\\u0000`}",
                  "/?$filter=a%20b%26c%3Dd%2Be%00");
    assert_target("{`url`:`/a:b?c&d=e#f;g+%20%`}",
                  "/?url=/a:b?c%26d%3De%23f%3Bg%2B%20%25");
    assert_target("{`a`:{`b`:[`c`,{`d`:true}]}}",
                  "/?a%5Bb%5D%5B0%5D=c&a%5Bb%5D%5B1%5D%5Bd%5D=true");
    assert_target("{`rows[]`:[1,2]}", "/?rows%5B%5D=1&rows%5B%5D=2");
    assert_target("{`rows[]`:[{`n`:1}]}", "/?rows%5B0%5D%5Bn%5D=1");
    assert_target("{`csv`:[`a,b`,`c`]}", "/?csv=a%2Cb,c");
    assert_target("{`csv`:[[1]]}", "invalid_type");
    assert_target("{`pipes`:[`a|b`]}", "invalid_type");
    assert_target("{`json`:{\n`a`: [1.0, `x y`]}}",
                  "/?json=%7B%22a%22%3A%5B1.0%2C%22x%20y%22%5D%7D");
    assert_target("{`json`:`x`}", "/?json=%22x%22");
    assert_target("{`a`:[[[[[[[[[[[[[[[[[1]]]]]]]]]]]]]]]]]}", "invalid_type");

    tool.fixed_query = "action=list";
    assert_target("{`csv`:1}", "/?action=list&csv=1");
}

TEST(writes_a_whole_query_string)
{
    sz_argument whole[] = {
        ARGUMENT("q", SZ_IN_QUERYSTRING, .style = SZ_STYLE_CONTENT,
                 .media_type = "application/x-www-form-urlencoded")};
    sz_tool tool = tool_of("/", LIST_OF(whole), SZ_BODY_NONE);

    assert_target("{`q`:{`a`:`b c`,`d`:[1,2]}}", "/?a=b%20c&d=1&d=2");
    assert_target("{`q`:`a=b+c&d=%23#`}", "/?a=b%20c&d=%23%23");
    whole[0].media_type = "application/json";
    assert_target("{`q`:{`a`:1}}", "/?%7B%22a%22%3A1%7D");
}

TEST(writes_the_whole_head)
{
    const sz_argument arguments[] = {QUERY("dry"), FIELD("n")};
    sz_tool tool = tool_of("/a", LIST_OF(arguments), SZ_BODY_JSON);
    apr_table_t *headers = new_caller();

    tool.accept = "application/json";
    apr_table_set(headers, "Authorization", "Bearer abc");
    assert_body("{`n`:1,`dry`:true}", "{`n`:1}");
    assert_str_is(request.head,
                  "POST /a?dry=true HTTP/1.1\r\n"
                  "Host: example.org\r\n"
                  "Authorization: Bearer abc\r\n"
                  "Accept: application/json\r\n"
                  "Content-Type: application/json\r\n"
                  "Content-Length: 7\r\n" SZ_HOP_HEADER ": 1\r\n\r\n");

    apr_table_unset(headers, "Host");
    assert_target("{}", "/a");
    assert_memory_equal(request.head.ptr, "POST /a HTTP/1.0\r\n", 18);
    apr_table_set(headers, "X-Odd", "a\rb");
    assert_target("{}", "header_injection");

    new_caller();
    tool.path = "http://other/";
    assert_target("{}", "internal_error");
    tool.path = "/";
    tool.method = "GET /";
    assert_target("{}", "internal_error");
}

TEST(protects_the_callers_headers)
{
    const sz_argument arguments[] = {HEADER("X-Note"), HEADER("X_User"),
                                     HEADER("User-Agent")};
    sz_tool tool = tool_of("/", LIST_OF(arguments), SZ_BODY_NONE);
    apr_table_t *headers = new_caller();

    apr_table_set(headers, "x-user", "alice");
    apr_table_set(headers, "User-Agent", "client");
    assert_header("{`X-Note`:`a\\r\\nB: c`}", "X-Note", "header_injection");
    assert_header("{`X-Note`:[`a`,`\\u0000`]}", "X-Note", "header_injection");
    assert_header("{`X_User`:`root`}", "x-user", "header_injection");
    apr_table_set(headers, "x-note", "same");
    assert_header("{`X-Note`:`same`}", "X-Note", "same");
    assert_header("{`X-Note`:`other`}", "X-Note", "header_injection");
    assert_header("{`User-Agent`:`mine`}", "User-Agent", "mine");
    assert_header("{}", "User-Agent", "client");
}

TEST(protects_the_callers_cookies)
{
    const sz_argument arguments[] = {
        COOKIE("theme"), COOKIE("session_id"),
        ARGUMENT("raw", SZ_IN_COOKIE, .style = SZ_STYLE_COOKIE)};
    sz_tool tool = tool_of("/", LIST_OF(arguments), SZ_BODY_NONE);

    apr_table_set(new_caller(), "Cookie", "session.id=s; b=2");
    assert_header("{}", "Cookie", "session.id=s; b=2");
    assert_header("{`theme`:`a b,%==`}", "Cookie",
                  "theme=a%20b%2C%25==; session.id=s; b=2");
    assert_header("{`theme`:`a; admin=1`}", "Cookie", "invalid_cookie_value");
    assert_header("{`theme`:`a\\nb`}", "Cookie", "invalid_cookie_value");
    assert_header("{`theme`:{`a=b`:1}}", "Cookie", "invalid_cookie_value");
    assert_header("{`raw`:`a b`}", "Cookie", "invalid_cookie_value");
    assert_header("{`session_id`:`x`}", "Cookie", "cookie_carrier_collision");
    assert_header("{`theme`:{`B`:1}}", "Cookie", "cookie_carrier_collision");
}

TEST(forwards_only_what_describes_the_caller)
{
    static const char *const dropped[] = {
        "content-type",   "Content-Length",
        "Accept",         "Accept-Encoding",
        "Range",          "If-None-Match",
        "Mcp-Session-Id", "Transfer-Encoding",
        "Expect",         SZ_HOP_HEADER,
        "X-Original-URL", "X_HTTP_Method_Override"};
    static const char *const kept[] = {
        "Host",   "Authorization",   "Cookie", "X-Forwarded-For",
        "Tenant", "Accept-Language", "Iffy"};
    apr_table_t *received = apr_table_make(pool, 32);

    for (apr_size_t i = 0; i < SZ_COUNT_OF(dropped); i++) {
        apr_table_set(received, dropped[i], "1");
    }
    for (apr_size_t i = 0; i < SZ_COUNT_OF(kept); i++) {
        apr_table_set(received, kept[i], "1");
    }
    apr_table_set(received, "Connection", "keep-alive, tenant ,sezzlee-hop");

    apr_table_t *forwarded = sz_headers_to_forward(received, pool);
    assert_int_equal(apr_table_elts(forwarded)->nelts, SZ_COUNT_OF(kept) + 1);
    assert_string_equal(apr_table_get(forwarded, "Connection"), "tenant");
    for (apr_size_t i = 0; i < SZ_COUNT_OF(kept); i++) {
        assert_non_null(apr_table_get(forwarded, kept[i]));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(writes_each_cell_of_the_style_table),
        cmocka_unit_test(keeps_a_path_value_in_its_segment),
        cmocka_unit_test(keeps_the_text_of_numbers),
        cmocka_unit_test(checks_names_and_types),
        cmocka_unit_test(writes_queries),
        cmocka_unit_test(writes_a_whole_query_string),
        cmocka_unit_test(writes_the_whole_head),
        cmocka_unit_test(protects_the_callers_headers),
        cmocka_unit_test(protects_the_callers_cookies),
        cmocka_unit_test(forwards_only_what_describes_the_caller),
    };

    return cmocka_run_group_tests(tests, open_pool, close_pool);
}
