/* From a response to an answer. */
#include "apr_date.h"

#include "result/leak.h"
#include "result/redaction.h"
#include "result/result.h"
#include "compose_support.h"

#define JSON "Content-Type: application/json\r\n"
#define TEXT "Content-Type: text/plain\r\n"
#define BUDGET 4096

static const sz_argument arguments[] = {
    PATH("id"),
    QUERY("sort"),
    QUERY("state"),
    QUERY("per_page"),
    FIELD("quantity"),
    FIELD("items"),
    FIELD("tenant", FILLED("acme")),
    {.name = "email", .wire_name = "mail_address", .place = SZ_IN_BODY_FIELD}};

static sz_tool tool;
static sz_result_limits limits;
static sz_stored kept;
static sz_json select_given;

static void reset(void)
{
    tool = tool_of("/", LIST_OF(arguments), SZ_BODY_JSON);
    tool.method = "POST";
    select_given = (sz_json){0};
    limits = (sz_result_limits){.budget = BUDGET};
    request = (sz_request){.tool = &tool, .caller_headers = caller.headers};
}

static sz_response *response_of(int status, const char *headers, sz_str body)
{
    sz_capture *capture =
        sz_capture_make("GET", sz_result_cap(&limits, select_given), pool);

    sz_capture_feed(capture,
                    sz_str_of(apr_psprintf(pool, "HTTP/1.1 %d X\r\n%s\r\n",
                                           status, headers)));
    sz_capture_feed(capture, body);

    sz_response *response = sz_capture_finish(capture, 0);
    response->request_id = "LOG";
    return response;
}

static const char *answer_to(const sz_response *response)
{
    answer = (sz_answer){.json = sz_buf_make(pool, 0)};
    sz_result_render(&answer, &request, response, select_given, &limits, pool);
    assert_int_equal(sz_json_parse(pool, sz_buf_str(answer.json), NULL).type,
                     SZ_JSON_OBJECT);
    assert_in_range(answer.json->len, 0, limits.budget);
    return sz_buf_cstr(answer.json);
}

static const char *result_of(int status, const char *headers, const char *body)
{
    return answer_to(response_of(status, headers, sz_str_of(quoted(body))));
}

static const char *member(const char *name)
{
    return sz_str_dup(
        pool,
        sz_json_member(sz_json_trusted(sz_buf_str(answer.json)), name).text);
}

#define assert_result(status, headers, body, expected)                         \
    assert_string_equal(result_of((status), (headers), (body)),                \
                        quoted(expected))
#define assert_member(name, expected)                                          \
    assert_string_equal(member(name), quoted(expected))

static char *filler(char byte, apr_size_t len)
{
    return memset(apr_pcalloc(pool, len + 1), byte, len);
}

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

TEST(names_each_status)
{
    static const struct {
        const char *error;
        const char *retryable;
        int statuses[5];
    } cases[] = {{"`bad_request`", "false", {400, 405, 413, 422}},
                 {"`unauthenticated`", "false", {401}},
                 {"`forbidden`", "false", {403}},
                 {"`not_found`", "false", {404, 410}},
                 {"`conflict`", "false", {409, 412, 428}},
                 {"`rate_limited`", "true", {429}},
                 {"`backend_unavailable`", "true", {408, 502, 503, 504}},
                 {"`backend_error`", "false", {500, 501, 599}}};

    reset();
    tool.idempotent = 1;
    for (apr_size_t i = 0; i < SZ_COUNT_OF(cases); i++) {
        for (const int *status = cases[i].statuses; *status; status++) {
            result_of(*status, "", "");
            assert_member("error", cases[i].error);
            assert_member("retryable", cases[i].retryable);
            assert_member("status", apr_itoa(pool, *status));
        }
    }
    assert_result(
        403, "Content-Type: text/html\r\n", "Forbidden",
        "{`error`:`forbidden`,`message`:`The server refused this call (403). "
        "The caller lacks permission, or a value is not accepted.`,"
        "`status`:403,`retryable`:false}");

    sz_response *response = response_of(401, "", sz_str_of(""));
    response->refused_after_login = true;
    answer_to(response);
    assert_member("error", "`forbidden`");
    assert_member("status", "401");
}

TEST(says_when_to_retry)
{
    char date[APR_RFC822_DATE_LEN];

    reset();
    result_of(429, "Retry-After: 30\r\n", "");
    assert_member("retryAfterSeconds", "30");
    apr_rfc822_date(date, apr_time_now() + apr_time_from_sec(1000));
    result_of(503, apr_psprintf(pool, "Retry-After: %s\r\n", date), "");
    assert_in_range(apr_atoi64(member("retryAfterSeconds")), 900, 1000);
    result_of(503, "Retry-After: soon\r\n", "");
    assert_member("retryAfterSeconds", "");
}

TEST(passes_on_a_harmless_message)
{
    static const char *const bodies[] = {
        "{`title`:`Conflict`,`detail`:`Sold out`,`status`:409}",
        "{`message`:`Sold out`,`error`:`Conflict`}",
        "{`error`:{`code`:7,`message`:`Sold out`}}",
        "{`error`:`conflict`,`error_description`:`Sold out`}",
        "{`errors`:[{`detail`:`Sold out`}]}",
        "{`Message`:`Sold out`}",
        "`Sold out`"};

    reset();
    for (apr_size_t i = 0; i < SZ_COUNT_OF(bodies); i++) {
        result_of(409, JSON, bodies[i]);
        assert_member("message", "`Sold out`");
    }
    assert_result(400, TEXT, "Sold out\n",
                  "{`error`:`bad_request`,`message`:`Sold out`,`status`:400,"
                  "`retryable`:false}");
    result_of(400, TEXT, filler('a', 1000));
    assert_int_equal(strlen(member("message")), 1002);
}

TEST(withholds_other_bodies)
{
    const struct {
        int status;
        const char *headers;
        const char *body;
    } cases[] = {{401, JSON, "{`message`:`zzz`}"},
                 {500, JSON, "{`message`:`zzz`}"},
                 {404, "Content-Type: text/html\r\n", "zzz"},
                 {404, TEXT, " <html>zzz"},
                 {400, JSON, "{`message`:`zzz \\/var\\/www\\/x`}"},
                 {400, JSON, "{`message`:`zzz`,`trace`"},
                 {400, TEXT, "{`message`:`zzz \\/var\\/www\\/x`}"},
                 {400, TEXT, filler('z', 1001)}};

    reset();
    for (apr_size_t i = 0; i < SZ_COUNT_OF(cases); i++) {
        result_of(cases[i].status, cases[i].headers, cases[i].body);
        assert_answer_lacks("zzz");
        assert_member("reference", "`LOG`");
    }
    result_of(500, "X-Request-Id: req-1\r\n", "");
    assert_member("reference", "`req-1`");
}

TEST(finds_leaks)
{
    static const char *const leaks[] = {"   at Shop.Orders.Find(Int32 id)",
                                        "at find (orders.js:10:5)",
                                        "Traceback (most recent call last):",
                                        "File \"views.py\", line 3, in get",
                                        "Undefined key in index.php on line 12",
                                        "orders.rb:12:in 'find'",
                                        "java.lang.NullPointerException",
                                        "TypeError: x is undefined",
                                        "PG::UniqueViolation",
                                        "SQLSTATE[23000]",
                                        "cannot open /var/www/shop/a.txt",
                                        "missing '/app/config/db.yml'",
                                        "in /shop/lib/order.py.",
                                        "C:\\inetpub\\shop",
                                        "\\\\files\\share",
                                        "postgres://db/shop",
                                        "https://bob:hunter2@example.org/",
                                        "Server=db;User Id=sa",
                                        "bad password=hunter2",
                                        "url?access_token=abc",
                                        "Bearer abc123def456",
                                        "token eyJhbGciOiJub25lIn0.e30.",
                                        "key aB3dE6gH9jK2mN5pQ8sT1vW4yZ7aB3dE6",
                                        "unknown key opaque-opaque",
                                        "session cookie-value",
                                        "no q7/z here",
                                        "at ?s=plain%2Fsession",
                                        "who is named-by-scheme?",
                                        "frogs is wrong"};
    static const char *const harmless[] = {
        "Order 7 was not found at /orders/7.",
        "See https://example.org/home/docs/errors.html#a for help",
        "Error: quantity must be at least 1 (got 0)",
        "A Bearer authentication header is required",
        "No commit 3f786850e387550fdab836ed7e6dc881de23001b",
        "No user 123e4567-e89b-12d3-a456-426614174000",
        "The password is too short; ratio 1:2, and/or a/b",
        "Upload a .js or .py file, such as main.py",
        "No route for /Users/7 or /app/installations",
        "Expected application/json at 10:30",
        "The address fe80::1 is in use",
        "No bullfrogs for bob",
        "Цена должна быть больше нуля"};
    const sz_security_scheme scheme = {"key", "apiKey", "header", "x_customer"};
    apr_table_t *headers = new_caller();

    apr_table_set(headers, "X-Api-Key", "opaque-opaque");
    apr_table_set(headers, "Cookie", "a=1; s=cookie-value; sid=\"q7%2Fz\"");
    apr_table_set(headers, "X-Session", "plain/session");
    apr_table_set(headers, "X-Customer", "named-by-scheme");
    apr_table_set(headers, "Authorization", "Basic Ym9iOmZyb2dz");
    reset();
    tool.api = &(sz_api_info){.schemes = &scheme, .scheme_count = 1};
    request.caller_headers = headers;

    const apr_array_header_t *secrets = sz_leak_secrets_of(&request, pool);
    for (apr_size_t i = 0; i < SZ_COUNT_OF(leaks); i++) {
        if (!sz_leak_is_in(sz_str_of(leaks[i]), secrets)) {
            fail_msg("passed: %s", leaks[i]);
        }
    }
    for (apr_size_t i = 0; i < SZ_COUNT_OF(harmless); i++) {
        if (sz_leak_is_in(sz_str_of(harmless[i]), secrets)) {
            fail_msg("withheld: %s", harmless[i]);
        }
    }
}

TEST(reads_field_errors)
{
    static const char *const cases[][2] = {
        /* problem+json */
        {"{`title`:`Bad`,`errors`:[{`detail`:`m`,`pointer`:`#/items/0/sku`}]}",
         "[{`name`:`items.0.sku`,`message`:`m`}]"},
        {"{`invalid-params`:[{`name`:`quantity`,`reason`:`m`}]}",
         "[{`name`:`quantity`,`message`:`m`}]"},
        /* ASP.NET */
        {"{`title`:`t`,`errors`:{`MailAddress`:[`m`,`n`],`$.Items[0].Sku`:[`o`]"
         ",`$`:[`p`]}}",
         "[{`name`:`email`,`message`:`m`},{`name`:`email`,`message`:`n`},"
         "{`name`:`items[0].Sku`,`message`:`o`},{`message`:`p`}]"},
        /* NestJS */
        {"{`statusCode`:400,`message`:[`quantity is low`,`all is "
         "bad`],`error`:`Bad`}",
         "[{`name`:`quantity`,`message`:`quantity is low`},{`message`:`all is "
         "bad`}]"},
        /* FastAPI */
        {"{`detail`:[{`type`:`t`,`loc`:[`body`,`items`,0,`sku`],`msg`:`m`,`"
         "input`:{}},"
         "{`loc`:[`body`],`msg`:`n`}]}",
         "[{`name`:`items.0.sku`,`message`:`m`},{`message`:`n`}]"},
        /* Laravel */
        {"{`message`:`m (and 1 "
         "more)`,`errors`:{`mail_address`:[`m`],`other`:[`n`]}}",
         "[{`name`:`email`,`message`:`m`},{`name`:`other`,`message`:`n`}]"},
        /* Django REST */
        {"{`message`:[`m`],`items`:[{},{`name`:[`n`]}],`non_field_errors`:[`o`]"
         "}",
         "[{`message`:`m`},{`name`:`items.1.name`,`message`:`"
         "n`},{`message`:`o`}]"},
        {"{`mail_address`:`m`,`id`:[`n`]}",
         "[{`name`:`email`,`message`:`m`},{`name`:`id`,`message`:`n`}]"},
        /* GitHub */
        {"{`message`:`Validation Failed`,`errors`:[{`resource`:`Issue`,"
         "`field`:`state`,`code`:`invalid`},`too many`]}",
         "[{`name`:`state`,`message`:`invalid`},{`message`:`too many`}]"},
        /* Neither a hidden argument nor a leak gets through. */
        {"{`errors`:{`tenant`:[`tenant acme is closed`],`id`:[`KeyError: 1`]}}",
         "[{`message`:`A value that the server supplies was refused.`},"
         "{`name`:`id`,`message`:`This value was refused.`}]"},
    };

    reset();
    for (apr_size_t i = 0; i < SZ_COUNT_OF(cases); i++) {
        result_of(i % 2 ? 400 : 422, JSON, cases[i][0]);
        assert_member("fields", cases[i][1]);
        assert_member("error", "`validation_failed`");
    }
    result_of(409, JSON, cases[0][0]);
    assert_member("fields", "");
    result_of(400, JSON, "{`message`:`m`,`errors`:[],`stack`:[`a`]}");
    assert_member("error", "`bad_request`");

    const sz_argument whole[] = {PATH("id"),
                                 BODY(.fields = LIST_OF(arguments))};
    tool.arguments = LIST_OF(whole);
    result_of(422, JSON, "{`mail_address`:[`m`]}");
    assert_member("fields", "[{`name`:`body.email`,`message`:`m`}]");
}

TEST(reports_a_body_cut_short)
{
    reset();
    result_of(201, JSON "Content-Length: 9\r\n", "[1]");
    assert_member("error", "`backend_error`");
    assert_answer_has("may have taken effect");
    tool.idempotent = 1;
    result_of(200, JSON "Content-Length: 9\r\n", "[1]");
    assert_member("error", "`backend_unavailable`");
    assert_member("body", "");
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

TEST(does_not_retry_a_write_that_may_have_happened)
{
    reset();
    for (int status = 502; status <= 504; status++) {
        result_of(status, "", "");
        assert_member("retryable", "false");
        assert_answer_has("may have taken effect");
    }
    result_of(503, "Retry-After: 1\r\n", "");
    assert_member("retryable", "true");
    result_of(429, "", "");
    assert_member("retryable", "true");

    answer_to(&(sz_response){.state = SZ_RESPONSE_BUSY});
    assert_member("error", "`busy`");
    assert_member("retryable", "true");
    answer_to(&(sz_response){.state = SZ_RESPONSE_NO_ROOM, .status = 201});
    assert_member("retryable", "false");
}

TEST(tells_a_redirected_write_from_a_done_one)
{
    sz_response *response;

    reset();
    result_of(308, "Location: /b\r\n", "");
    assert_member("error", "`redirected`");
    assert_member("location", "`/b`");
    assert_member("status", "308");
    answer_to(response = response_of(302, "", sz_str_of("")));
    assert_member("error", "");
    response->is_from_httpd = true;
    answer_to(response);
    assert_member("error", "`redirected`");
    tool.method = "GET";
    answer_to(response);
    assert_member("error", "");
}

TEST(keeps_the_reason_of_any_shape)
{
    static const char *const cases[][3] = {
        {"{`error`:{`code`:`A`,`message`:{`lang`:`en`,`value`:`Shut`}}}",
         "message", "`Shut`"},
        {"{`a`:{`b`:{`status`:`no`,`message`:`Shut`},`c`:[]}}", "message",
         "`Shut`"},
        {"{`fault`:{`actor`:`x`,`why`:`It is shut`}}", "message",
         "`It is shut`"},
        {"[{`errorCode`:`E`,`message`:`Shut`}]", "fields",
         "[{`message`:`Shut`}]"},
        {"{`message`:`Bad`,`details`:[{`fieldViolations`:[{`field`:`state`,`"
         "description`:`Shut`}]}]}",
         "fields", "[{`name`:`state`,`message`:`Shut`}]"},
        {"{`error`:{`id`:null,`errors`:{`mail_address`:[`Shut`]}}}", "fields",
         "[{`name`:`email`,`message`:`Shut`}]"},
        {"{`message`:`Need %1`,`with`:{`n`:`sku`,`max`:3},`status`:400}",
         "details", "{`with.n`:`sku`,`with.max`:`3`}"},
        {"{`message`:`Shut`,`errors`:[{`code`:`E1`}]}", "details",
         "{`message`:`Shut`}"},
        {"{`id`:`bad_id`,`message`:`Shut`}", "error", "`bad_request`"},
        {"{`issue`:[{`code`:`E`,`why`:`It is shut`}]}", "details",
         "{`issue.0.why`:`It is shut`}"},
        {"{`message`:`Shut`,`details`:{`state`:`x`}}", "details",
         "{`details.state`:`x`}"},
        /* No secret, echo or insides come along. */
        {"{`message`:`Shut`,`db`:{`password`:`x`},`tenant`:`acme`,`input`:{`a`:"
         "`b`},`trace`:[`f`],`hint`:`see /etc/x`}",
         "details", ""}};

    reset();
    for (apr_size_t i = 0; i < SZ_COUNT_OF(cases); i++) {
        result_of(400, JSON, cases[i][0]);
        assert_member(cases[i][1], cases[i][2]);
    }
}

TEST(takes_graphql_errors_without_data_for_an_error)
{
    const char *refusal =
        "{`errors`:[{`message`:`No such field`}],`data`:null}";

    reset();
    result_of(200, JSON, refusal);
    assert_member("error", "");
    tool.is_graphql = 1;
    select_given = json_of("[`data.a`]");
    result_of(200, JSON, refusal);
    assert_member("error", "`bad_request`");
    assert_member("message", "`No such field`");
    result_of(200, JSON, "{`errors`:[{`message`:`Taken`}],`data`:{`a`:null}}");
    assert_member("message", "`Taken`");
    assert_result(200, JSON, "{`data`:{`a`:1,`b`:2},`errors`:[1]}",
                  "{`status`:200,`body`:{`data`:{`a`:1},`errors`:[1]}}");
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
        cmocka_unit_test(names_each_status),
        cmocka_unit_test(says_when_to_retry),
        cmocka_unit_test(passes_on_a_harmless_message),
        cmocka_unit_test(withholds_other_bodies),
        cmocka_unit_test(finds_leaks),
        cmocka_unit_test(reads_field_errors),
        cmocka_unit_test(reports_a_body_cut_short),
        cmocka_unit_test(refuses_what_is_over_the_budget),
        cmocka_unit_test(stores_what_is_over_the_budget),
        cmocka_unit_test(outlines_the_largest_parts_within_the_budget),
        cmocka_unit_test(marks_text_that_was_changed),
        cmocka_unit_test(reads_json_that_has_no_label),
        cmocka_unit_test(keeps_a_file_name),
        cmocka_unit_test(shows_the_start_of_an_open_stream),
        cmocka_unit_test(does_not_retry_a_write_that_may_have_happened),
        cmocka_unit_test(tells_a_redirected_write_from_a_done_one),
        cmocka_unit_test(keeps_the_reason_of_any_shape),
        cmocka_unit_test(takes_graphql_errors_without_data_for_an_error),
        cmocka_unit_test(selects_before_the_budget),
        cmocka_unit_test(redacts_or_withholds),
    };

    return cmocka_run_group_tests(tests, open_pool, close_pool);
}
