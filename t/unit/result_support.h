/* Renders a made-up response as an answer. */
#ifndef SZ_TEST_RESULT_SUPPORT_H
#define SZ_TEST_RESULT_SUPPORT_H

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
static sz_json select_given;

static inline void reset(void)
{
    tool = tool_of("/", LIST_OF(arguments), SZ_BODY_JSON);
    tool.method = "POST";
    select_given = (sz_json){0};
    limits = (sz_result_limits){.budget = BUDGET};
    request = (sz_request){.tool = &tool, .caller_headers = caller.headers};
}

static inline sz_response *response_of(int status, const char *headers,
                                       sz_str body)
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

static inline const char *answer_to(const sz_response *response)
{
    answer = (sz_answer){.json = sz_buf_make(pool, 0)};
    sz_result_render(&answer, &request, response, select_given, &limits, pool);
    assert_int_equal(sz_json_parse(pool, sz_buf_str(answer.json), NULL).type,
                     SZ_JSON_OBJECT);
    assert_in_range(answer.json->len, 0, limits.budget);
    return sz_buf_cstr(answer.json);
}

static inline const char *result_of(int status, const char *headers,
                                    const char *body)
{
    return answer_to(response_of(status, headers, sz_str_of(quoted(body))));
}

static inline const char *member(const char *name)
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

static inline char *filler(char byte, apr_size_t len)
{
    return memset(apr_pcalloc(pool, len + 1), byte, len);
}

#endif
