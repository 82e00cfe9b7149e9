#include "dispatch/caller.h"

#include "http_protocol.h"

#include "compose/headers.h"
#include "curation/argument_rules.h"
#include "dispatch/transfer.h"
#include "httpd/log.h"
#include "httpd/media_table.h"

/* Some modules write into a value. Every POST pays for this, and
 * apr_table_clone() would copy and hash the names too. */
static apr_table_t *copy_with_values(const apr_table_t *headers,
                                     apr_pool_t *pool)
{
    apr_table_t *copy = apr_table_copy(pool, headers);
    const apr_array_header_t *entries = apr_table_elts(copy);

    for (int i = 0; i < entries->nelts; i++) {
        apr_table_entry_t *entry =
            &APR_ARRAY_IDX(entries, i, apr_table_entry_t);

        entry->val = apr_pstrdup(pool, entry->val);
    }
    return copy;
}

/* A client's POST may yet be rewritten to an endpoint. */
static bool may_be_ours(const request_rec *r)
{
    if (r->method_number == M_POST && !sz_transfer_of(r->connection)) {
        return sz_config_locations(r->server)->nelts > 0;
    }
    return sz_config_may_have(r->server, r->uri);
}

/* Later modules edit the headers for this request's sake: mod_remoteip, for
 * one, consumes X-Forwarded-For, without which a call would come from the
 * proxy's own address. */
static int keep_headers(request_rec *r)
{
    if (may_be_ours(r) && !r->prev) {
        sz_arrival_open(r)->received = copy_with_values(r->headers_in, r->pool);
    }
    return DECLINED;
}

/* A status page has no endpoint, and only probes. */
static const ap_expr_info_t *expression_of(const sz_fill *fill,
                                           const request_rec *r)
{
    const sz_endpoint *endpoint =
        sz_arrival_of(sz_final_request(r))->location->endpoint;

    return endpoint ? APR_ARRAY_IDX(endpoint->plan.rules, fill->rule,
                                    sz_argument_rule)
                          .fill
                    : fill->expression;
}

static const char *evaluate_fill(void *baton, const void *fill)
{
    request_rec *r = baton;
    const ap_expr_info_t *expression = expression_of(fill, r);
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
    const request_rec *initial = sz_initial_request(r);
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
            .media_type_for = sz_media_table_find,
        };
    }
    return &state->caller;
}

void sz_caller_register_hooks(void)
{
    ap_hook_post_read_request(keep_headers, NULL, NULL,
                              APR_HOOK_REALLY_FIRST - 1);
}
