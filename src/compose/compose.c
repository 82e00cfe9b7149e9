#include "compose/compose.h"

#include "base/ascii.h"
#include "compose/head.h"
#include "compose/target.h"

#define USUAL_HEAD_BYTES 1024

/* Any other target could name another host, or end the request line. */
static bool is_origin_form(sz_str target)
{
    return sz_ascii_starts(target, "/") && !sz_ascii_has_control(target)
           && !sz_str_has(target, ' ') && !sz_str_has(target, '#');
}

static const char *write_request_line(sz_buf *head, sz_composer *composer,
                                      const sz_binding *binding)
{
    sz_str method = sz_str_of(composer->tool->method);

    sz_buf_add(head, method);
    sz_buf_putc(head, ' ');
    sz_target_write(head, composer, binding);

    sz_str target = sz_str_after(sz_buf_str(head), method.len + 1);
    if (!sz_ascii_is_token(method) || !is_origin_form(target)) {
        sz_refuse(composer, SZ_INTERNAL_ERROR,
                  "This operation's method or path is malformed. Tell the "
                  "server's operator.");
    }
    const char *copy = sz_str_dup(composer->pool, target);

    /* Only HTTP/1.0 lets a caller, and so its call, name no host. */
    sz_buf_puts(head, apr_table_get(composer->caller->headers, "Host")
                          ? " HTTP/1.1\r\n"
                          : " HTTP/1.0\r\n");
    return copy;
}

sz_outcome sz_compose(sz_request *request, const sz_tool *tool,
                      sz_json arguments, const sz_caller *caller,
                      sz_answer *answer, apr_pool_t *pool)
{
    sz_composer composer = {.tool = tool,
                            .caller = caller,
                            .answer = answer,
                            .pool = pool,
                            .body_kind = tool->body_kind};
    sz_binding binding;

    sz_bind_arguments(&binding, &composer, arguments);
    if (composer.outcome != SZ_OK) {
        return composer.outcome;
    }
    sz_buf *head = sz_buf_make(pool, USUAL_HEAD_BYTES);
    const char *target = write_request_line(head, &composer, &binding);
    sz_body body = sz_body_write(&composer, &binding);

    sz_head_write(head, &composer, &binding, &body);
    *request = (sz_request){.tool = tool,
                            .target = target,
                            .head = sz_buf_str(head),
                            .body = body.bytes,
                            .boundary = body.boundary,
                            .caller_headers = caller->headers,
                            .query_breakers = composer.query_breakers,
                            .supplied = composer.supplied};
    return composer.outcome;
}
