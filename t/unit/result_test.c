/* From a response to an answer. */
#include "result/redaction.h"
#include "result_support.h"

static sz_stored kept;

TEST(embeds_json_with_its_values_unchanged)
{
    reset();
    assert_result(
        200, JSON, "{`n`:9007199254740993, `p`:0.10,`x`:null}",
        "{`status`:200,`body`:{`n`:9007199254740993, `p`:0.10,`x`:null}}");
    assert_result(200,
                  "Content-Type: application/hal+JSON;charset=\"UTF-8\"\r\n",
                  "\xEF\xBB\xBF[\r\n  `a \\` b\\\\` ,\n\t1e2\n]\n",
                  "{`status`:200,`body`:[`a \\` b\\\\`,1e2]}");
    assert_result(204, JSON, "", "{`status`:204}");
    assert_result(200, JSON, "", "{`status`:200}");
    assert_result(200, JSON, "1,`error`:`x`",
                  "{`status`:200,`body`:`1,\\`error\\`:\\`x\\``,"
                  "`contentType`:`application/json`}");
}

TEST(converts_text)
{
    static const char *const cases[][3] = {
        {"text/plain", "caf\xC3\xA9\n", "`café\\n`"},
        {"text/plain", "caf\xE9", "`caf\xEF\xBF\xBD`"},
        {"text/csv; charset=ISO-8859-1", "caf\xE9", "`café`"},
        {"text/html;charset=windows-1252", "\x80\x81!", "`€\xEF\xBF\xBD!`"},
        {"text/plain; charset=Shift_JIS", "\x93\xFA\x96", "`日\xEF\xBF\xBD`"},
        {"text/plain; charset=windows-1258", "a", "`a`"},
        {"application/json; charset=latin1", "[`\xE9`]", "[`é`]"},
        {"text/plain; charset=no-such", "plain", "`plain`"},
        {"text/plain; charset=no-such", "\xE9", "`6Q==`"},
        {"image/svg+xml", "<svg/>", "`<svg/>`"},
        {"application/vnd.x.diff; charset=utf-8", "+a", "`+a`"},
        {"application/pdf; charset=utf-8", "\xFF", "`/w==`"},
        {"application/octet-stream", "hi", "`aGk=`"},
    };

    reset();
    for (apr_size_t i = 0; i < SZ_COUNT_OF(cases); i++) {
        result_of(200, apr_psprintf(pool, "Content-Type: %s\r\n", cases[i][0]),
                  cases[i][1]);
        assert_member("body", cases[i][2]);
    }
    assert_member("bodyEncoding", "`base64`");
    assert_result(200, "", "hi", "{`status`:200,`body`:`hi`}");
    assert_result(
        200, TEXT "Content-Encoding: br\r\n", "hi",
        "{`status`:200,`body`:`aGk=`,`contentType`:`text/plain`,"
        "`bodyEncoding`:`base64`,`headers`:{`Content-Encoding`:`br`}}");
}

TEST(attaches_images_and_audio)
{
    reset();
    assert_result(200, "Content-Type: Image/PNG; x=1\r\n", "\x89PNG",
                  "{`status`:200,`contentType`:`Image/PNG; x=1`}");
    assert_string_equal(answer.media_type, "image/png");
    assert_str_is(answer.media, "\x89PNG");

    result_of(200, "Content-Type: audio/wav\r\n", filler('a', BUDGET * 3));
    assert_int_equal(answer.media.len, BUDGET * 3);
}

TEST(shows_only_some_headers)
{
    static const char *const declared[] = {"X-Total", "etag", "Set-Cookie",
                                           "WWW-Authenticate", "X-Absent"};

    reset();
    tool.response_headers = (sz_names){declared, SZ_COUNT_OF(declared)};
    assert_result(
        302,
        "Location: /b\r\nlink: <1>\r\nLink: <2>\r\nETag: \"e\"\r\n"
        "x-total: 9\r\nSet-Cookie: s=1\r\nWWW-Authenticate: Basic\r\n"
        "Server: x\r\nX-WP-TotalPages: 2\r\nX-Next-Page:\r\nX-Account: 1\r\n"
        "X-RateLimit-Limit: 9\r\nX-Total-Time: 1\r\nx-ms-continuation: c\r\n",
        "",
        "{`status`:302,`location`:`/b`,`headers`:{`Link`:`<1>,<2>`,"
        "`ETag`:`\\`e\\``,`X-Total`:`9`,`X-WP-TotalPages`:`2`,`x-ms-"
        "continuation`:`c`}}");
}

TEST(refuses_what_is_over_the_budget)
{
    const apr_size_t frame = strlen("{'status':200,'body':}");

    reset();
    assert_int_equal(strlen(result_of(200, JSON, filler('1', BUDGET - frame))),
                     BUDGET);
    result_of(201, JSON, filler('1', BUDGET - frame + 1));
    assert_member("error", "`response_too_large`");
    assert_member("payload", "{`bytes`:4097,`limit`:4096}");
    assert_member("status", "");
    assert_answer_has("already been applied");
    assert_member("fields", "");

    tool.read_only = 1;
    result_of(200, JSON "Content-Length: 2147483648\r\n", "");
    assert_member("payload", "{`bytes`:2147483648,`limit`:4096}");
    assert_member("fields",
                  "[{`name`:`per_page`,`message`:`Ask for fewer items.`},"
                  "{`name`:`state`,`message`:`May narrow the result.`}]");
}

static const char *keep(void *handle, const sz_stored *stored)
{
    kept = *stored;
    return handle;
}

TEST(stores_what_is_over_the_budget)
{
    const char *body = apr_psprintf(
        pool,
        "{`n`:1,`a/"
        "b`:[{`id`:`%s`,`tags`:[[`x`]]},2],`meta`:{`k`:{`l`:{`m`:{}}}}}",
        filler('v', BUDGET));

    reset();
    limits =
        (sz_result_limits){.budget = BUDGET, .keep = keep, .baton = "HANDLE"};
    result_of(200, JSON "Link: <2>\r\n", body);
    assert_member(
        "stored",
        "{`handle`:`HANDLE`,`bytes`:4166,`limit`:4096,`expiresInSeconds`:600,`"
        "outline`:["
        "{`path`:``,`kind`:`object`,`count`:3,`fields`:[`n`,`a/b`,`meta`]},"
        "{`path`:`/a~1b`,`kind`:`array`,`count`:2,`fields`:[`id`,`tags`]},"
        "{`path`:`/a~1b/0/id`,`kind`:`string`,`count`:4096},"
        "{`path`:`/meta`,`kind`:`object`,`count`:1,`fields`:[`k`]},"
        "{`path`:`/meta/k`,`kind`:`object`,`count`:1,`fields`:[`l`]},"
        "{`path`:`/meta/k/l`,`kind`:`object`,`count`:1,`fields`:[`m`]},"
        "{`path`:`/a~1b/0/tags`,`kind`:`array`,`count`:1}]}");
    assert_member("headers", "{`Link`:`<2>`}");
    assert_str_is(kept.body, quoted(body));
    assert_true(kept.is_json);

    result_of(200, TEXT, filler('\xE9', BUDGET));
    assert_answer_has("`outline`:[{`path`:``,`kind`:`text`,`count`:4096}]");
    assert_int_equal(kept.body.len, 3 * BUDGET);

    result_of(200, JSON,
              CAT("{`n`:2,`rows`:[", repeat("{`id`:@,`o`:{}},", 400), "0]}"));
    assert_answer_has(
        "`count`:401,`fields`:[`id`,`o`]}],`first`:{`id`:0,`o`:{}}}");
    result_of(200, TEXT, CAT("id,name\r\n", filler('a', BUDGET)));
    assert_answer_has("`first`:`id,name`");

    result_of(200, "Content-Type: application/pdf\r\n", filler('a', 300));
    assert_answer_has("`outline`:[{`path`:``,`kind`:`bytes`,`count`:300}]");
    assert_true(kept.is_binary);
    limits.baton = NULL;
    result_of(200, "Content-Type: application/pdf\r\n", filler('a', 300));
    assert_member("bodyEncoding", "`base64`");
    result_of(200, JSON, body);
    assert_member("error", "`response_too_large`");
}

TEST(outlines_the_largest_parts_within_the_budget)
{
    sz_buf *body = sz_buf_make(pool, 0);

    reset();
    limits =
        (sz_result_limits){.budget = BUDGET, .keep = keep, .baton = "HANDLE"};
    for (int i = 0; i < 100; i++) {
        sz_buf_puts(body, apr_psprintf(pool, "%c`%s%d`:[]", i ? ',' : '{',
                                       filler('k', 100), i));
    }
    sz_buf_puts(body, ",`last`:[1,2,3]}");
    result_of(200, JSON, sz_buf_cstr(body));
    assert_answer_has("{`path`:`/last`,`kind`:`array`,`count`:3}");
}

TEST(marks_text_that_was_changed)
{
    reset();
    result_of(200, TEXT, "caf\xE9");
    assert_member("lossy", "true");
    result_of(200, "Content-Type: text/plain; charset=Shift_JIS\r\n", "\x96");
    assert_member("lossy", "true");
    result_of(200, JSON, "[`\xE9`]");
    assert_member("body", "[`\xEF\xBF\xBD`]");
    assert_member("lossy", "true");
    result_of(200, TEXT, "\xEF\xBF\xBD");
    assert_member("lossy", "");
}

TEST(reads_json_that_has_no_label)
{
    reset();
    assert_result(200, "", "{`a`:1}\n", "{`status`:200,`body`:{`a`:1}}");
    assert_result(200, "", "{a", "{`status`:200,`body`:`{a`}");
}

TEST(keeps_a_file_name)
{
    static const char *const cases[][2] = {
        {"attachment; filename=a.pdf", "`a.pdf`"},
        {"attachment; x=\"y;z\"; FileName=\"a;\\\"b\"", "`a;\\`b`"},
        {"inline; filename*=utf-8'en'%C3%A9+.txt; filename=e.txt", "`é+.txt`"},
        {"attachment; filename=\"../../.profile\"", "`.profile`"},
        {"attachment; filename*=UTF-8''a%0Ab", ""},
        {"inline", ""}};

    reset();
    for (apr_size_t i = 0; i < SZ_COUNT_OF(cases); i++) {
        result_of(200, CAT("Content-Disposition: ", cases[i][0], "\r\n"), "x");
        assert_member("fileName", cases[i][1]);
    }
}

TEST(shows_the_start_of_an_open_stream)
{
    sz_capture *capture = sz_capture_make("GET", BUDGET, pool);

    reset();
    sz_capture_feed(capture, sz_str_of("HTTP/1.1 200 OK\r\n" TEXT "\r\n"));
    assert_null(sz_capture_so_far(capture, pool));
    sz_capture_feed(capture, sz_str_of("one\n\xE2\x82"));
    answer_to(sz_capture_so_far(capture, pool));
    assert_member("body", "`one\\n`");
    assert_member("partial", "true");
    assert_member("lossy", "");
}

TEST(selects_before_the_budget)
{
    reset();
    select_given = json_of("[`id`,`by.name`,`by.nme`,`ttle`]");
    assert_result(200, JSON,
                  CAT("[{`id`:1.0,`by`:{`name`:`a`,`n`:1},`title`:`",
                      filler('t', BUDGET), "`}]"),
                  "{`status`:200,`body`:[{`id`:1.0,`by`:{`name`:`a`}}],"
                  "`unmatched`:[`by.nme`,`ttle`],"
                  "`available`:[`by.name`,`by.n`,`id`,`by`,`title`]}");
    assert_result(200, JSON, "[]", "{`status`:200,`body`:[]}");
    result_of(200, JSON, "[1,2]");
    assert_answer_has("not applied");
    result_of(200, TEXT, "hello");
    assert_answer_has("not applied");
}

TEST(redacts_or_withholds)
{
    static const char *const paths[] = {"by.ssn"};
    static const char *const unreadable[] = {"{`by`:{`ssn`:`zzz`}", "ssn=zzz",
                                             "`{\\`ssn\\`:\\`zzz\\`}`"};
    apr_array_header_t *rules = apr_array_make(pool, 1, sizeof(sz_redaction));

    reset();
    APR_ARRAY_PUSH(rules, sz_redaction) =
        (sz_redaction){"here", "*", {paths, 1}};
    limits.redactions = rules;
    assert_result(200, TEXT, "[{`by`:[{`ssn`:1,`s\\u0073n`:2,`n`:3}],`ssn`:4}]",
                  "{`status`:200,`body`:[{`by`:[{`n`:3}],`ssn`:4}]}");
    result_of(409, JSON, "{`message`:`Taken`,`old`:{`by`:{`ssn`:`zzz`}}}");
    assert_member("message", "`Taken`");
    assert_answer_lacks("zzz");
    for (apr_size_t i = 0; i < SZ_COUNT_OF(unreadable); i++) {
        result_of(200, JSON, unreadable[i]);
        assert_member("withheld", "true");
        assert_answer_lacks("zzz");
        result_of(400, JSON, unreadable[i]);
        assert_answer_lacks("zzz");
    }
    select_given = json_of("[`by.ssn`]");
    result_of(200, JSON, "{`by`:{`ssn`:`zzz`,`n`:1}}");
    assert_member("body", "{`by`:{}}");
    assert_member("available", "[`by.n`]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(embeds_json_with_its_values_unchanged),
        cmocka_unit_test(converts_text),
        cmocka_unit_test(attaches_images_and_audio),
        cmocka_unit_test(shows_only_some_headers),
        cmocka_unit_test(refuses_what_is_over_the_budget),
        cmocka_unit_test(stores_what_is_over_the_budget),
        cmocka_unit_test(outlines_the_largest_parts_within_the_budget),
        cmocka_unit_test(marks_text_that_was_changed),
        cmocka_unit_test(reads_json_that_has_no_label),
        cmocka_unit_test(keeps_a_file_name),
        cmocka_unit_test(shows_the_start_of_an_open_stream),
        cmocka_unit_test(selects_before_the_budget),
        cmocka_unit_test(redacts_or_withholds),
    };

    return cmocka_run_group_tests(tests, open_pool, close_pool);
}
