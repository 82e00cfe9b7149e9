#include "endpoint/origin.h"

#include "http_core.h"
#include "http_protocol.h"
#include "http_vhost.h"

#include "httpd/log.h"
#include "httpd/setting.h"

static const char *normalize(const char *url, apr_pool_t *pool)
{
    apr_uri_t uri;

    if (apr_uri_parse(pool, url, &uri) != APR_SUCCESS || !uri.scheme
        || !uri.hostname || !*uri.hostname || ap_strchr_c(uri.hostname, '*')
        || uri.user || uri.query || uri.fragment
        || (uri.path && strcmp(uri.path, "/") != 0)) {
        return NULL;
    }

    char *origin = apr_uri_unparse(pool, &uri, APR_URI_UNP_OMITPATHINFO);
    ap_str_tolower(origin);
    return origin;
}

/* An attacker's name can resolve to this server, and then fills both Host and
 * Origin. So the two must agree on a name that no attacker can own. */
static bool is_own_origin(request_rec *r, const char *origin)
{
    const char *host = apr_table_get(r->headers_in, "Host");
    const char *name = r->hostname;

    if (!host || !name
        || (ap_cstr_casecmp(name, r->server->server_hostname) != 0
            && strcmp(name, "localhost") != 0 && strcmp(name, "127.0.0.1") != 0
            && strcmp(name, "::1") != 0)) {
        return false;
    }
    return !ap_cstr_casecmp(
        origin, apr_pstrcat(r->pool, ap_http_scheme(r), "://", host, NULL));
}

static void add_cors_headers(request_rec *r, const char *origin)
{
    /* These survive httpd's own errors, such as a 401. */
    apr_table_t *headers = r->err_headers_out;

    apr_table_setn(headers, "Access-Control-Allow-Origin", origin);
    apr_table_setn(headers, "Access-Control-Expose-Headers",
                   "WWW-Authenticate");
    apr_table_mergen(headers, "Vary", "Origin");
    if (r->method_number == M_OPTIONS) {
        const char *wanted =
            apr_table_get(r->headers_in, "Access-Control-Request-Headers");

        /* Any header may be a route's credential. */
        apr_table_setn(headers, "Access-Control-Allow-Headers",
                       apr_pstrcat(r->pool,
                                   "Authorization, Content-Type, "
                                   "MCP-Protocol-Version, Mcp-Method, Mcp-Name",
                                   wanted ? ", " : NULL, wanted, NULL));
        apr_table_setn(headers, "Access-Control-Allow-Methods",
                       "GET, POST, OPTIONS");
        apr_table_setn(headers, "Access-Control-Max-Age", "600");
    }
}

int sz_origin_check(request_rec *r, const sz_endpoint *endpoint)
{
    const char *origin = apr_table_get(r->headers_in, "Origin");

    if (!origin) {
        return OK;
    }
    if (ap_array_str_contains(endpoint->allowed_origins, origin)) {
        add_cors_headers(r, origin);
        return OK;
    }
    if (is_own_origin(r, origin)) {
        return OK;
    }
    ap_log_rerror(APLOG_MARK, APLOG_INFO, 0, r,
                  SZ_LOGNO(0110) "origin %s is not in SezzleeAllowOrigin",
                  ap_escape_logitem(r->pool, origin));
    return HTTP_FORBIDDEN;
}

static const char *add_origins(sz_endpoint *endpoint, cmd_parms *cmd,
                               char *const words[])
{
    for (; *words; words++) {
        const char *origin = normalize(*words, cmd->pool);

        if (!origin) {
            return apr_psprintf(cmd->pool,
                                "'%s' is not an origin such as "
                                "https://app.example.com",
                                *words);
        }
        APR_ARRAY_PUSH(endpoint->allowed_origins, const char *) = origin;
    }
    return NULL;
}

const command_rec sz_origin_directives[] = {
    SZ_ENDPOINT_DIRECTIVE("SezzleeAllowOrigin", 1, SZ_ANY_NUMBER, add_origins,
                          "the origins of web pages that may call"),
    {.name = NULL},
};
