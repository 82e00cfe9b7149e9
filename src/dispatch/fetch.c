#include "dispatch/fetch.h"

#include "compose/headers.h"
#include "dispatch/caller.h"
#include "dispatch/dispatch.h"

static apr_table_t *gather_headers(request_rec *r, const sz_fetch *fetch,
                                   apr_pool_t *pool)
{
    apr_table_t *headers = fetch->is_as_caller
                               ? apr_table_copy(pool, sz_caller_of(r)->headers)
                               : apr_table_make(pool, 4);

    if (!fetch->is_as_caller) {
        sz_caller_name_host(headers, r, pool);
    }
    if (fetch->headers) {
        apr_table_overlap(headers, fetch->headers, APR_OVERLAP_TABLES_SET);
    }
    if (fetch->body.len) {
        apr_table_setn(headers, "Content-Length",
                       apr_off_t_toa(pool, (apr_off_t)fetch->body.len));
    }
    apr_table_setn(headers, SZ_HOP_HEADER, "1");
    return headers;
}

/* Stops at a value that would end its line. */
static int write_header(void *baton, const char *name, const char *value)
{
    sz_buf *head = baton;

    sz_buf_puts(head, name);
    sz_buf_puts(head, ": ");
    sz_buf_puts(head, value);
    sz_buf_puts(head, CRLF);
    return !strpbrk(value, CRLF);
}

bool sz_fetch_compose(sz_request *request, request_rec *r,
                      const sz_fetch *fetch, apr_pool_t *pool)
{
    const apr_table_t *headers = gather_headers(r, fetch, pool);
    sz_buf *head = sz_buf_make(pool, 0);

    sz_buf_puts(head, fetch->method);
    sz_buf_putc(head, ' ');
    sz_buf_puts(head, fetch->target);
    sz_buf_puts(head, apr_table_get(headers, "Host") ? " HTTP/1.1" CRLF
                                                     : " HTTP/1.0" CRLF);
    if (fetch->target[0] != '/' || strpbrk(fetch->target, " " CRLF)
        || !apr_table_do(write_header, head, headers, NULL)) {
        return false;
    }
    sz_buf_puts(head, CRLF);
    *request = (sz_request){.target = fetch->target,
                            .head = sz_buf_str(head),
                            .body = fetch->body,
                            .caller_headers = headers};
    return true;
}

const sz_response *sz_fetch_send(request_rec *r, const sz_request *request,
                                 apr_size_t max_body, apr_pool_t *pool)
{
    return sz_dispatch(
        r, &(sz_delivery){.request = request, .max_body = max_body}, pool);
}
