#include "dispatch/caller.h"

#include "ap_expr.h"
#include "http_protocol.h"

#include "compose/headers.h"
#include "httpd/arrival.h"
#include "httpd/log.h"

/* Later modules edit the headers for this request's sake: mod_remoteip, for
 * one, consumes X-Forwarded-For, without which a call would come from the
 * proxy's own address. They replace values rather than write into them, so a
 * shallow copy is enough. Any POST may yet be rewritten to an endpoint. */
static int keep_headers(request_rec *r)
{
    if ((r->method_number == M_POST ? sz_config_locations(r->server)->nelts
                                    : sz_config_may_have(r->server, r->uri))
        && !r->prev) {
        sz_arrival_open(r)->received = apr_table_copy(r->pool, r->headers_in);
    }
    return DECLINED;
}

static const char *evaluate_fill(void *baton, const void *fill)
{
    request_rec *r = baton;
    const ap_expr_info_t *expression = fill;
    const char *error = NULL;
    const char *text = ap_expr_str_exec(r, expression, &error);

    if (error) {
        ap_log_rerror(APLOG_MARK, APLOG_ERR, 0, r,
                      SZ_LOGNO(0120) "%s:%u: cannot evaluate the fill: %s",
                      expression->filename, expression->line_number, error);
        return NULL;
    }
    return text;
}

void sz_caller_name_host(apr_table_t *headers, const request_rec *r,
                         apr_pool_t *pool)
{
    const char *name = r->hostname;

    if (!name) {
        return;
    }
    if (strchr(name, ':')) {
        name = apr_pstrcat(pool, "[", name, "]", NULL);
    }
    if (r->parsed_uri.port_str) {
        name = apr_pstrcat(pool, name, ":", r->parsed_uri.port_str, NULL);
    }
    apr_table_setn(headers, "Host", name);
}

const sz_caller *sz_caller_of(request_rec *r)
{
    const request_rec *initial = r;

    while (initial->prev) {
        initial = initial->prev;
    }

    sz_arrival *state = sz_arrival_of(initial);
    if (!state || !state->received) {
        return NULL;
    }
    if (!state->caller.headers) {
        apr_table_t *headers = sz_headers_to_forward(state->received, r->pool);

        /* HTTP/1.0 may name the host in the request line alone. */
        if (!apr_table_get(headers, "Host")) {
            sz_caller_name_host(headers, initial, r->pool);
        }
        state->caller = (sz_caller){
            .headers = headers,
            .fill = evaluate_fill,
            .baton = r,
            .decodes_slashes = sz_config_decodes_slashes(r->server),
        };
    }
    return &state->caller;
}

void sz_caller_register_hooks(void)
{
    ap_hook_post_read_request(keep_headers, NULL, NULL,
                              APR_HOOK_REALLY_FIRST - 1);
}
