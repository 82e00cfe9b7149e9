/* Calls to the tools of a catalog that is built from a document. JSON is
 * written with single quotes. */
#ifndef SZ_TEST_CALL_SUPPORT_H
#define SZ_TEST_CALL_SUPPORT_H

#include "catalog_support.h"
#include "compose/compose.h"

static sz_request request;
static const char *message;
static const char *caller_header[2];

static inline const char *fill_as_acme(void *baton, const void *fill)
{
    (void)baton;
    (void)fill;
    return "acme";
}

static inline const char *type_for(void *baton, const char *extension)
{
    (void)baton;
    return !strcmp(extension, "jpg")   ? "image/jpeg"
           : !strcmp(extension, "csv") ? "text/csv"
                                       : NULL;
}

static inline void add_rule(sz_argument_rule rule)
{
    rule.origin = "conf:4";
    rule.fill = &plan;
    APR_ARRAY_PUSH(plan.rules, sz_argument_rule) = rule;
}

#define RULE(glob, argument, ...)                                              \
    add_rule((sz_argument_rule){                                               \
        .tool_glob = (glob), .name = (argument), __VA_ARGS__})

/* The target and the body that are sent, or the error's code. */
static inline const char *call(const char *name, const char *arguments)
{
    apr_table_t *headers = apr_table_make(pool, 1);
    sz_caller caller = {
        .headers = headers, .fill = fill_as_acme, .media_type_for = type_for};
    sz_answer answer = {.json = sz_buf_make(pool, 0)};
    sz_json json = sz_json_parse(pool, sz_str_of(requoted(arguments)), NULL);

    assert_int_equal(json.type, SZ_JSON_OBJECT);
    if (caller_header[0]) {
        apr_table_set(headers, caller_header[0], caller_header[1]);
    }
    if (sz_compose(&request, tool(name), json, &caller, &answer, pool)) {
        message = text_at(sz_json_trusted(sz_buf_str(answer.json)), "message");
        return sz_outcome_name(answer.outcome);
    }
    return CAT(request.target, request.body.len ? " " : "",
               sz_str_dup(pool, request.body));
}

#define assert_call(name, arguments, expected)                                 \
    assert_string_equal(call((name), (arguments)), requoted(expected))

#define assert_head_has(line)                                                  \
    assert_like(sz_str_dup(pool, request.head), "*\r\n" line "\r\n*")

/* A document whose tool "t" has these members. */
static inline const char *with(const char *method, const char *members)
{
    return CAT("openapi: 3.2.0\npaths: {/t: {", method, ": {operationId: t, ",
               members, "}}}\n");
}

static inline const char *with_content(const char *method, const char *content)
{
    return with(method,
                CAT("requestBody: {required: true, content: {", content, "}}"));
}

static inline const char *with_json(const char *schema)
{
    return with_content("post",
                        CAT("application/json: {schema: ", schema, "}"));
}

#endif
