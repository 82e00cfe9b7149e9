#include "server/route.h"

#include "http_request.h"

#include "call/headers.h"
#include "server/caller.h"
#include "server/dispatch.h"
#include "server/log.h"
#include "server/origin.h"

#define LOCATION_NOTE "sezzlee-location"

/* Other modules still translate the URL, so that a redirect or a refusal
 * holds here as anywhere on the site. */
static int remember_location(request_rec *r)
{
    const sz_location *location = sz_config_find(r->server, r->uri);

    if (location) {
        apr_table_setn(r->notes, LOCATION_NOTE, location->spelling);
    }
    return DECLINED;
}

static int check_endpoint_request(request_rec *r, const sz_endpoint *endpoint)
{
    /* The header catches a call that a proxy rule sent back here. */
    if (sz_dispatch_call_of(r->connection)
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
static int claim_location(request_rec *r)
{
    const char *path = apr_table_get(r->notes, LOCATION_NOTE);

    if (!path) {
        path = r->uri;
    }

    const sz_location *location = path ? sz_config_find(r->server, path) : NULL;
    if (!location || (r->main && !*r->uri)) {
        return DECLINED;
    }
    /* Both spellings come under the same sections. */
    r->uri = apr_pstrdup(r->pool, location->spelling);
    r->filename = apr_pstrcat(r->pool, "sezzlee:", r->uri, NULL);
    r->args = r->parsed_uri.query;
    r->proxyreq = PROXYREQ_NONE;
    r->handler = NULL;
    apr_table_setn(r->notes, LOCATION_NOTE, location->spelling);

    if (r->main) {
        return HTTP_NOT_FOUND;
    }
    if (location->endpoint) {
        return check_endpoint_request(r, location->endpoint);
    }
    return sz_caller_of(r) ? OK : HTTP_NOT_FOUND;
}

const sz_location *sz_route_location(const request_rec *r, const char *name)
{
    const char *path = apr_table_get(r->notes, LOCATION_NOTE);
    const sz_location *location = path ? sz_config_find(r->server, path) : NULL;

    if (!location
        || strcmp(name,
                  location->endpoint ? SZ_ENDPOINT_HANDLER : SZ_STATUS_HANDLER)
               != 0) {
        return NULL;
    }
    /* A front controller in <Location /> replaces the handler late. */
    return !strcmp(r->handler, name) || !strcmp(r->handler, "redirect-handler")
               ? location
               : NULL;
}

void sz_route_register_hooks(void)
{
    ap_hook_translate_name(remember_location, NULL, NULL,
                           APR_HOOK_REALLY_FIRST);
    ap_hook_map_to_storage(claim_location, NULL, NULL, APR_HOOK_REALLY_FIRST);
}
