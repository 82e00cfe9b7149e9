/* What an answer says of a call that failed, and what it withholds. */
#include "apr_date.h"

#include "result/leak.h"
#include "result_support.h"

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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_each_status),
        cmocka_unit_test(says_when_to_retry),
        cmocka_unit_test(passes_on_a_harmless_message),
        cmocka_unit_test(withholds_other_bodies),
        cmocka_unit_test(finds_leaks),
        cmocka_unit_test(reads_field_errors),
        cmocka_unit_test(reports_a_body_cut_short),
        cmocka_unit_test(does_not_retry_a_write_that_may_have_happened),
        cmocka_unit_test(tells_a_redirected_write_from_a_done_one),
        cmocka_unit_test(keeps_the_reason_of_any_shape),
        cmocka_unit_test(takes_graphql_errors_without_data_for_an_error),
    };

    return cmocka_run_group_tests(tests, open_pool, close_pool);
}
