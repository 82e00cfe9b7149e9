#include "endpoint/claim.h"

#include "http_request.h"

#include "compose/headers.h"
#include "httpd/arrival.h"
#include "dispatch/caller.h"
#include "dispatch/dispatch.h"
#include "endpoint/endpoint.h"
#include "httpd/log.h"
#include "endpoint/origin.h"
#include "status/status.h"

static const sz_location *location_of(const request_rec *r)
{
    const sz_arrival *arrival = sz_arrival_of(r);

    return arrival ? arrival->location : NULL;
}

/* Other modules still translate the URL, so that a redirect or a refusal
 * holds here as anywhere on the site. */
static int remember_location(request_rec *r)
{
    const sz_location *location = sz_config_may_have(r->server, r->uri)
                                      ? sz_config_find(r->server, r->uri)
                                      : NULL;

    if (location) {
        sz_arrival_open(r)->location = location;
    }
    return DECLINED;
}

static int check_endpoint_request(request_rec *r, const sz_endpoint *endpoint)
{
    /* The header catches a call that a proxy rule sent back here. */
    if (sz_delivery_of(r->connection)
        || apr_table_get(r->headers_in, SZ_HOP_HEADER)) {
        ap_log_rerror(APLOG_MARK, APLOG_ERR, 0, r,
                      SZ_LOGNO(0111) "a tool call led to the MCP endpoint %s",
                      endpoint->path);
        return HTTP_LOOP_DETECTED;
    }

    int status = sz_origin_check(r, endpoint);
    /* A browser sends no credentials with its preflight. */
    if (status == OK && r->method_number == M_OPTIONS) {
        apr_table_setn(r->headers_out, "Allow", "POST, OPTIONS");
        r->status = HTTP_NO_CONTENT;
        return DONE;
    }
    return status;
}

/* Undo whatever the URL was translated to. With no file behind it, no
 * <Directory>, <Proxy> or .htaccess applies. */
static int take_over(request_rec *r, const sz_location *location)
{
    /* Both spellings come under the same sections. */
    r->uri = apr_pstrdup(r->pool, location->spelling);
    r->filename = apr_pstrcat(r->pool, "sezzlee:", r->uri, NULL);
    r->args = r->parsed_uri.query;
    r->proxyreq = PROXYREQ_NONE;
    r->handler = NULL;

    if (r->main) {
        return HTTP_NOT_FOUND;
    }
    if (location->endpoint) {
        return check_endpoint_request(r, location->endpoint);
    }
    return sz_caller_of(r) ? OK : HTTP_NOT_FOUND;
}

static int claim_location(request_rec *r)
{
    /* A rewrite may have led here from another path. */
    if (!location_of(r)) {
        remember_location(r);
    }
    return location_of(r) ? take_over(r, location_of(r)) : DECLINED;
}

static bool is_served_by_us(const request_rec *r, const sz_location *location)
{
    const char *name =
        location->endpoint ? SZ_ENDPOINT_HANDLER : SZ_STATUS_HANDLER;

    /* A front controller in <Location /> replaces the handler late. */
    return !strcmp(r->handler, name) || !strcmp(r->handler, "redirect-handler");
}

static int handle(request_rec *r)
{
    const sz_location *location = location_of(r);

    if (!location || !is_served_by_us(r, location)) {
        return DECLINED;
    }
    return location->endpoint ? sz_endpoint_serve(r, location->endpoint)
                              : sz_status_serve(r);
}

void sz_claim_register_hooks(void)
{
    ap_hook_translate_name(remember_location, NULL, NULL,
                           APR_HOOK_REALLY_FIRST);
    ap_hook_map_to_storage(claim_location, NULL, NULL, APR_HOOK_REALLY_FIRST);
    ap_hook_handler(handle, NULL, NULL, APR_HOOK_FIRST);
}
