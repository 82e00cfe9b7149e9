/* Tools made by hand, and what sz_compose() makes of a call to one. */
#ifndef SZ_TEST_COMPOSE_SUPPORT_H
#define SZ_TEST_COMPOSE_SUPPORT_H

#include "compose/compose.h"
#include "support.h"

#define ARGUMENT(word, where, ...)                                             \
    {                                                                          \
        .name = (word), .wire_name = (word), .place = (where), __VA_ARGS__     \
    }
#define PATH(word, ...) ARGUMENT(word, SZ_IN_PATH, __VA_ARGS__)
#define HEADER(word, ...) ARGUMENT(word, SZ_IN_HEADER, __VA_ARGS__)
#define BODY(...) ARGUMENT("body", SZ_IN_BODY, __VA_ARGS__)
#define FORM(word, where, ...)                                                 \
    ARGUMENT(word, where, .style = SZ_STYLE_FORM, .explode = 1, __VA_ARGS__)
#define QUERY(word, ...) FORM(word, SZ_IN_QUERY, __VA_ARGS__)
#define COOKIE(word, ...) FORM(word, SZ_IN_COOKIE, __VA_ARGS__)
#define FIELD(word, ...) FORM(word, SZ_IN_BODY_FIELD, __VA_ARGS__)
#define PART(word, ...)                                                        \
    ARGUMENT(word, SZ_IN_BODY_FIELD, .style = SZ_STYLE_CONTENT, __VA_ARGS__)
#define FILLED(text) .source = SZ_FROM_FILL, .fill = (text)

#define LIST_OF(array) ((sz_arguments){(array), SZ_COUNT_OF(array)})

static sz_caller caller;
static sz_request request;
static sz_answer answer;

static inline const char *fill_with_itself(void *baton, const void *fill)
{
    (void)baton;
    return fill;
}

/* A caller that has sent only Host. */
static inline apr_table_t *new_caller(void)
{
    apr_table_t *headers = apr_table_make(pool, 4);

    apr_table_set(headers, "Host", "example.org");
    caller = (sz_caller){.headers = headers, .fill = fill_with_itself};
    return headers;
}

static inline sz_tool tool_of(const char *path, sz_arguments arguments,
                              sz_body_kind kind)
{
    static const char *const media_types[] = {
        NULL,
        "application/json",
        "application/x-www-form-urlencoded",
        "multipart/form-data",
        "text/plain",
        "application/octet-stream"};

    new_caller();
    return (sz_tool){.name = "tool",
                     .method = kind ? "POST" : "GET",
                     .path = path,
                     .arguments = arguments,
                     .body_kind = kind,
                     .body_media_type = media_types[kind]};
}

/* JSON that is written with ` for ". */
static inline char *quoted(const char *text)
{
    return with_double_quotes(text, '`');
}

static inline sz_json json_of(const char *text)
{
    sz_json value = sz_json_parse(pool, sz_str_of(quoted(text)), NULL);

    if (!value.type) {
        fail_msg("not JSON: %s", text);
    }
    return value;
}

/* "ok", or the error's code. */
static inline const char *outcome_of(const sz_tool *tool, const char *arguments)
{
    answer = (sz_answer){.json = sz_buf_make(pool, 0)};
    return sz_outcome_name(
        sz_compose(&request, tool, json_of(arguments), &caller, &answer, pool));
}

/* Each of these is a part of the request, or the error's code. */

static inline const char *target_of(const sz_tool *tool, const char *arguments)
{
    const char *outcome = outcome_of(tool, arguments);

    return answer.outcome ? outcome : request.target;
}

static inline const char *body_of(const sz_tool *tool, const char *arguments)
{
    const char *outcome = outcome_of(tool, arguments);

    return answer.outcome ? outcome : sz_str_dup(pool, request.body);
}

static inline const char *sent_header(const char *name)
{
    const char *start = apr_pstrcat(pool, "\r\n", name, ": ", NULL);
    const char *line = strstr(sz_str_dup(pool, request.head), start);

    if (!line) {
        return "(none)";
    }
    line += strlen(start);
    assert_null(strstr(line, start));
    return apr_pstrndup(pool, line, strcspn(line, "\r"));
}

static inline const char *header_of(const sz_tool *tool, const char *arguments,
                                    const char *name)
{
    const char *outcome = outcome_of(tool, arguments);

    return answer.outcome ? outcome : sent_header(name);
}

#define assert_target(arguments, expected)                                     \
    assert_string_equal(target_of(&tool, (arguments)), (expected))
#define assert_body(arguments, expected)                                       \
    assert_string_equal(body_of(&tool, (arguments)), quoted(expected))
#define assert_header(arguments, name, expected)                               \
    assert_string_equal(header_of(&tool, (arguments), (name)), quoted(expected))
#define assert_answer_has(text)                                                \
    assert_non_null(strstr(sz_buf_cstr(answer.json), quoted(text)))
#define assert_answer_lacks(text)                                              \
    assert_null(strstr(sz_buf_cstr(answer.json), quoted(text)))

#endif
