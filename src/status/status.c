#include "status/status.h"

#include "httpd.h"
#include "http_core.h"
#include "http_protocol.h"
#include "http_request.h"

#include "httpd/log.h"
#include "status/own_rules.h"
#include "status/status_metrics.h"
#include "status/status_page.h"

#define UNGUARDED                                                              \
    "The sezzlee-status page reveals access rules, so it needs a Require "     \
    "line in its own <Location> that admits the viewer and can refuse "        \
    "somebody, such as Require local"

static apr_array_header_t *endpoints_of(request_rec *r)
{
    const apr_array_header_t *locations = sz_config_locations(r->server);
    apr_array_header_t *endpoints =
        apr_array_make(r->pool, locations->nelts, sizeof(sz_endpoint *));

    for (int i = 0; i < locations->nelts; i++) {
        sz_endpoint *endpoint =
            APR_ARRAY_IDX(locations, i, sz_location).endpoint;

        if (endpoint) {
            APR_ARRAY_PUSH(endpoints, sz_endpoint *) = endpoint;
        }
    }
    return endpoints;
}

/* ap_args_to_table() would leave a form's spaces as plus signs. */
static apr_table_t *read_query(request_rec *r)
{
    apr_table_t *query = apr_table_make(r->pool, 4);

    for (const char *rest = r->args; rest && *rest;) {
        const char *pair = ap_getword(r->pool, &rest, '&');
        char *name = ap_getword_nulls(r->pool, &pair, '=');
        char *value = apr_pstrdup(r->pool, pair);

        ap_unescape_urlencoded(name);
        ap_unescape_urlencoded(value);
        apr_table_setn(query, name, value);
    }
    return query;
}

/* Prometheus names the text format's version in every scrape. */
static bool wants_metrics(request_rec *r, const apr_table_t *query)
{
    const char *accept = apr_table_get(r->headers_in, "Accept");

    return apr_table_get(query, "metrics")
           || (accept && ap_strstr_c(accept, "version=0.0.4"));
}

int sz_status_serve(request_rec *r)
{
    if (!sz_own_rules_admit(r)) {
        ap_log_rerror(APLOG_MARK, APLOG_ERR, 0, r, SZ_LOGNO(0310) UNGUARDED);
        ap_custom_response(r, HTTP_FORBIDDEN, UNGUARDED ".\n");
        return HTTP_FORBIDDEN;
    }
    if (r->method_number != M_GET) {
        ap_allow_standard_methods(r, REPLACE_ALLOW, M_GET, -1);
        return HTTP_METHOD_NOT_ALLOWED;
    }

    apr_table_t *query = read_query(r);
    apr_table_setn(r->headers_out, "Cache-Control", "no-store");
    apr_table_setn(r->headers_out, "X-Content-Type-Options", "nosniff");
    if (wants_metrics(r, query)) {
        sz_status_send_metrics(r, endpoints_of(r));
        return OK;
    }
    return sz_status_send_page(r, endpoints_of(r), query);
}
