/* Request bodies. */
#include "compose/file.h"
#include "compose_support.h"

#define A_FILE .is_file = 1, .types = SZ_JSON_OBJECT

TEST(writes_json_fields)
{
    const sz_argument arguments[] = {
        PATH("id"),
        FIELD("qty", .types = SZ_JSON_INTEGER),
        FIELD("note", .types = SZ_JSON_STRING | SZ_JSON_NULL),
        {.name = "lines",
         .wire_name = "Line \"s\"",
         .place = SZ_IN_BODY_FIELD}};
    sz_tool tool = tool_of("/{id}", LIST_OF(arguments), SZ_BODY_JSON);

    assert_body(
        "{`lines`:[19.990,`\\ud800`],`id`:1,`qty`:18446744073709551615}",
        "{`qty`:18446744073709551615,`Line \\`s\\``:[19.990,`\\ud800`]}");
    assert_body("{`id`:1,`note`:null,`qty`:2.0}", "{`qty`:2,`note`:null}");
    assert_body("{`id`:1,`qty`:`two`}", "invalid_type");
    assert_body("{`id`:1,`qty`:null,`note`:``}", "{`note`:``}");
    assert_body("{`id`:1,`more`:1}", "unknown_argument");

    assert_header("{`id`:1}", "Content-Type", "(none)");
    assert_header("{`id`:1}", "Content-Length", "0");
    tool.body_required = 1;
    assert_body("{`id`:1}", "{}");

    tool.body_open = 1;
    assert_body("{`a`:1, `b`:2,`id`:1,`c`:3,`qty`:4}",
                "{`qty`:4,`a`:1, `b`:2,`c`:3}");
    assert_body("{`id`:1,`Line \\`s\\``:1}", "unknown_argument");
}

TEST(borrows_a_body_that_needs_no_change)
{
    const sz_argument flat[] = {FIELD("n", .types = SZ_JSON_INTEGER)};
    const sz_argument whole[] = {BODY()};
    sz_tool tool = tool_of("/", LIST_OF(flat), SZ_BODY_JSON);
    sz_json arguments = json_of("{`n`: 1}");

    assert_body("{`n`: 1.0}", "{`n`:1}");
    sz_compose(&request, &tool, arguments, &caller, &answer, pool);
    assert_ptr_equal(request.body.ptr, arguments.text.ptr);

    tool.arguments = LIST_OF(whole);
    arguments = json_of("{`body`:{`a`: 1}}");
    sz_compose(&request, &tool, arguments, &caller, &answer, pool);
    assert_ptr_equal(request.body.ptr, strchr(arguments.text.ptr + 1, '{'));
}

TEST(writes_a_whole_json_body)
{
    const sz_argument fields[] = {
        {.name = "title", .wire_name = "t", .place = SZ_IN_BODY_FIELD}};
    const sz_argument arguments[] = {PATH("id"),
                                     BODY(.fields = LIST_OF(fields))};
    sz_tool tool = tool_of("/{id}", LIST_OF(arguments), SZ_BODY_JSON);

    assert_body("{`id`:1,`body`:{`id`:2,`title`:`x`}}", "{`t`:`x`,`id`:2}");
    assert_string_equal(request.target, "/1");
    assert_body("{`id`:1,`body`:[1,2]}", "[1,2]");
    assert_body("{`id`:1,`body`:`text`}", "`text`");
    assert_body("{`id`:1,`body`:null}", "null");
    assert_body("{`id`:1,`body`:{}}", "{}");
    assert_header("{`id`:1}", "Content-Type", "(none)");
}

TEST(writes_forms)
{
    const sz_argument flat[] = {
        FIELD("name"), FIELD("tags"),
        ARGUMENT("card", SZ_IN_BODY_FIELD, .style = SZ_STYLE_DEEP_OBJECT)};
    const sz_argument whole[] = {BODY()};
    sz_tool tool = tool_of("/", LIST_OF(flat), SZ_BODY_FORM);

    assert_body("{`name`:`a b&é`,`tags`:[1,2],`card`:{`n`:[4]}}",
                "name=a%20b%26%C3%A9&tags=1&tags=2&card%5Bn%5D%5B0%5D=4");
    assert_string_equal(sent_header("Content-Type"),
                        "application/x-www-form-urlencoded");
    assert_body("{`name`:null,`card`:{`a`:null,`b`:1}}", "card%5Bb%5D=1");

    tool.arguments = LIST_OF(whole);
    assert_body("{`body`:{`a`:{`b`:1},`c`:[{`d`:2}]}}",
                "a%5Bb%5D=1&c%5B0%5D%5Bd%5D=2");
    assert_body("{`body`:`a=1+2&&b`}", "a=1%202&b=");
    assert_body("{`body`:{`a\\u0000b`:1}}", "unknown_argument");
    assert_body("{`body`:[1]}", "invalid_type");
}

/* The parts between | marks, with "NAME" for the start of a disposition. */
static const char *parts_of(const sz_tool *tool, const char *arguments)
{
    const char *rest = body_of(tool, arguments);

    if (answer.outcome) {
        return rest;
    }
    const char *boundary = strchr(sent_header("Content-Type"), '=') + 1;
    const char *marks[][2] = {
        {apr_pstrcat(pool, "\r\n--", boundary, NULL), "|"},
        {"\r\nContent-Disposition: form-data; name=", ""},
        {"\r\nContent-Type: ", " as "},
        {"\r\n\r\n", ": "}};
    sz_buf *out = sz_buf_make(pool, 0);

    assert_int_equal(strlen(boundary), 32);
    for (rest = apr_pstrcat(pool, "\r\n", rest, NULL); *rest;) {
        apr_size_t i = 0;

        while (i < 4 && strncmp(rest, marks[i][0], strlen(marks[i][0])) != 0) {
            i++;
        }
        sz_buf_add(out, i < 4 ? sz_str_of(marks[i][1]) : (sz_str){rest, 1});
        rest += i < 4 ? strlen(marks[i][0]) : 1;
    }
    return sz_buf_cstr(out);
}

#define assert_parts(arguments, expected)                                      \
    assert_string_equal(parts_of(&tool, (arguments)), quoted(expected))

TEST(writes_multipart)
{
    const sz_argument arguments[] = {
        PART("n"),
        PART("meta"),
        PART("list", .media_type = "application/json"),
        ARGUMENT("csv", SZ_IN_BODY_FIELD, .style = SZ_STYLE_FORM),
        PART("photo", A_FILE, .media_type = "image/png"),
        PART("docs", .is_file = 1, .types = SZ_JSON_ARRAY)};
    sz_tool tool = tool_of("/", LIST_OF(arguments), SZ_BODY_MULTIPART);

    assert_parts(
        "{`n`:[1.50,`a b`],`meta`:{`a`:1}}",
        "|`n`: 1.50|`n`: a b|`meta` as application/json: {`a`:1}|--\r\n");
    assert_parts("{`list`:[1,2],`csv`:[`a b`,`c`]}",
                 "|`list` as application/json: [1,2]|`csv`: a b,c|--\r\n");
    assert_parts("{`photo`:{`base64`:`aGk`}}",
                 "|`photo`; filename=`photo` as image/png: hi|--\r\n");
    assert_parts(
        "{`docs`:[{`text`:`a`,`name`:`é\\`;\\\\.txt`},{`base64`:`Yg==`},"
        "{`text`:``,`mediaType`:`text/csv`,`name`:null}]}",
        "|`docs`; filename=`é%22%3B%5C.txt` as text/plain; charset=utf-8: a"
        "|`docs`; filename=`docs` as application/octet-stream: b"
        "|`docs`; filename=`docs` as text/csv: |--\r\n");

    tool.body_open = 1;
    assert_parts("{`photo`:{`text`:`p`},`z`:1}",
                 "|`z`: 1|`photo`; filename=`photo` as image/png: p|--\r\n");
    assert_parts("{`a\\`; name=\\`b`:1}", "unknown_argument");
    assert_parts("{`a\\r\\nb`:1}", "unknown_argument");
}

TEST(writes_text)
{
    const sz_argument text[] = {BODY(.types = SZ_JSON_STRING)};
    sz_tool tool = tool_of("/", LIST_OF(text), SZ_BODY_TEXT);

    assert_body("{`body`:`<a b=\\`c\\`/>\\n`}", "<a b=`c`/>\n");
    assert_string_equal(sent_header("Content-Type"), "text/plain");
    tool.body_media_type = "text/xml; charset=iso-8859-1";
    assert_header("{`body`:`é`}", "Content-Type", "text/xml; charset=utf-8");
    assert_body("{`body`:{`a`:1}}", "invalid_type");
}

TEST(writes_raw_bytes)
{
    static const char *const refused[] = {
        "`aGk=`",
        "{}",
        "[{`text`:`a`}]",
        "{`text`:`a`,`base64`:`YQ==`}",
        "{`text`:1}",
        "{`text`:`a`,`url`:`b`}",
        "{`base64`:`a!b=`}",
        "{`base64`:`YQ==YQ==`}",
        "{`base64`:`YWJjZ`}",
        "{`base64`:`YWJj ZGVm`}",
        "{`base64`:`YWJj\\u0000`}",
        "{`base64`:`data:image/png;base64,YQ==`}",
        "{`text`:`a`,`name`:`a\\nb`}",
        "{`text`:`a`,`mediaType`:`a/b\\r\\nX: y`}",
        "{`text`:`a`,`mediaType`:`png`}",
        "{`text`:``,`mediaType`:`Multipart/Form-Data; boundary=a`}",
        "{`text`:``,`mediaType`:`application/x-www-form-urlencoded`}",
        "{`text`:``,`mediaType`:`application/x-www-form-urlencoded-x`}"};
    const sz_argument raw[] = {BODY(A_FILE)};
    sz_tool tool = tool_of("/", LIST_OF(raw), SZ_BODY_RAW);

    assert_header("{`body`:{`base64`:`AP8A\\r\\n-_8=`}}", "Content-Type",
                  "application/octet-stream");
    assert_int_equal(request.body.len, 5);
    assert_memory_equal(request.body.ptr, "\0\xFF\0\xFB\xFF", 5);
    assert_header("{`body`:{`base64`:``}}", "Content-Length", "0");
    assert_header("{`body`:{`text`:`{}`,`mediaType`:`application/json`}}",
                  "Content-Type", "application/json");
    for (apr_size_t i = 0; i < SZ_COUNT_OF(refused); i++) {
        assert_body(apr_psprintf(pool, "{`body`:%s}", refused[i]),
                    "invalid_file_argument");
    }
}

TEST(refuses_what_is_too_large)
{
    const sz_argument raw[] = {BODY(A_FILE)};
    const sz_argument whole[] = {BODY(), QUERY("q")};
    sz_tool tool = tool_of("/", LIST_OF(raw), SZ_BODY_RAW);

    assert_body(
        CAT("{`body`:{`text`:`!", repeat("a", SZ_FILE_MAX_BYTES), "`}}"),
        "file_too_large");

    /* 100 KB of arguments that would make 1 GB. */
    const char *bomb =
        CAT("{`", repeat("k", 50000), "`:[", repeat("1,", 20000), "1]}}");
    for (sz_body_kind kind = SZ_BODY_FORM; kind <= SZ_BODY_MULTIPART; kind++) {
        tool = tool_of("/", LIST_OF(whole), kind);
        assert_body(CAT("{`body`:", bomb), "invalid_type");
        assert_body(CAT("{`q`:", bomb), "invalid_type");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(writes_json_fields),
        cmocka_unit_test(borrows_a_body_that_needs_no_change),
        cmocka_unit_test(writes_a_whole_json_body),
        cmocka_unit_test(writes_forms),
        cmocka_unit_test(writes_multipart),
        cmocka_unit_test(writes_text),
        cmocka_unit_test(writes_raw_bytes),
        cmocka_unit_test(refuses_what_is_too_large),
    };

    return cmocka_run_group_tests(tests, open_pool, close_pool);
}
