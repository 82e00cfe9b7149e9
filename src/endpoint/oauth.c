#include "endpoint/oauth.h"

#include "http_protocol.h"

#include "base/list.h"
#include "base/pooled_json.h"
#include "endpoint/audience.h"
#include "httpd/log.h"
#include "endpoint/origin.h"
#include "httpd/setting.h"
#include "httpd/hook.h"

/* RFC 6749's NQCHAR, which can stand in a quoted string as it is. */
static bool is_quotable(const char *text)
{
    for (const char *at = text; *at; at++) {
        unsigned char byte = (unsigned char)*at;

        if (byte <= ' ' || byte > '~' || byte == '"' || byte == '\\') {
            return false;
        }
    }
    return *text != '\0';
}

static const char *check_url(const char *what, const char *url,
                             apr_pool_t *pool)
{
    apr_uri_t uri;

    if (is_quotable(url) && apr_uri_parse(pool, url, &uri) == APR_SUCCESS
        && uri.scheme
        && (!strcmp(uri.scheme, "https") || !strcmp(uri.scheme, "http"))
        && uri.hostname && *uri.hostname && !uri.user && !uri.query
        && !uri.fragment) {
        return NULL;
    }
    return apr_psprintf(pool,
                        "the %s '%s' is not an http or https URL in ASCII, "
                        "with no user, query or fragment",
                        what, url);
}

static const char *check_resource(const char *url, apr_pool_t *pool)
{
    const char *error = check_url("resource", url, pool);

    if (!error && url[strlen(url) - 1] == '/') {
        return apr_psprintf(pool,
                            "the resource '%s' ends in a slash, which makes "
                            "clients give up signing in",
                            url);
    }
    return error;
}

static const char *check_scope(const char *scope, apr_pool_t *pool)
{
    if (!strcmp(scope, "offline_access")) {
        return "offline_access is not a scope of the resource; a client that "
               "wants a refresh token asks for it";
    }
    return is_quotable(scope)
               ? NULL
               : apr_psprintf(pool,
                              "'%s' is not a scope; write each as one word of "
                              "ASCII, with no quote or backslash",
                              scope);
}

static const char *check_settings(const sz_endpoint *endpoint, apr_pool_t *pool)
{
    const char *error =
        endpoint->resource ? check_resource(endpoint->resource, pool) : NULL;

    for (int i = 0; !error && i < endpoint->issuers->nelts; i++) {
        error = check_url(
            "issuer", APR_ARRAY_IDX(endpoint->issuers, i, const char *), pool);
    }
    for (int i = 0; !error && i < endpoint->scopes->nelts; i++) {
        error =
            check_scope(APR_ARRAY_IDX(endpoint->scopes, i, const char *), pool);
    }
    return error;
}

static int check_endpoints(apr_pool_t *pconf, apr_pool_t *plog,
                           apr_pool_t *ptemp, server_rec *server)
{
    const apr_array_header_t *endpoints = sz_config_endpoints();

    (void)pconf;
    (void)plog;
    (void)ptemp;
    (void)server;
    for (int i = 0; i < endpoints->nelts; i++) {
        const sz_endpoint *endpoint =
            APR_ARRAY_IDX(endpoints, i, sz_endpoint *);

        if (endpoint->scopes->nelts && !endpoint->resource) {
            ap_log_error(APLOG_MARK, APLOG_STARTUP | APLOG_CRIT, 0, NULL,
                         SZ_LOGNO(0320) "%s: SezzleeScopes needs a "
                                        "SezzleeResource in the same "
                                        "<Location>",
                         endpoint->origin);
            return HTTP_INTERNAL_SERVER_ERROR;
        }
    }
    return OK;
}

const char *sz_oauth_resource_path(const char *resource)
{
    const char *host = ap_strstr_c(resource, "://") + strlen("://");

    return host + strcspn(host, "/");
}

/* `path` follows SZ_OAUTH_METADATA_PATH. Clients fall back on an empty one,
 * which can stand for a host's only resource. */
static const sz_endpoint *find_described(const server_rec *server,
                                         const char *path)
{
    const apr_array_header_t *locations = sz_config_locations(server);
    const sz_location *behind_proxy = sz_config_find(server, path);
    const sz_endpoint *last = NULL;
    int resources = 0;

    for (int i = 0; i < locations->nelts; i++) {
        const sz_endpoint *endpoint =
            APR_ARRAY_IDX(locations, i, sz_location).endpoint;

        if (!endpoint || !endpoint->resource) {
            continue;
        }
        if (sz_config_is_same_path(sz_oauth_resource_path(endpoint->resource),
                                   path)) {
            return endpoint;
        }
        last = endpoint;
        resources++;
    }
    if (behind_proxy && behind_proxy->endpoint
        && behind_proxy->endpoint->resource) {
        return behind_proxy->endpoint;
    }
    return resources == 1 && sz_config_is_same_path("", path) ? last : NULL;
}

static void send_metadata(request_rec *r, const sz_endpoint *endpoint)
{
    json_t *scopes = endpoint->scopes->nelts
                         ? sz_pooled_json_texts(endpoint->scopes, r->pool)
                         : NULL;
    json_t *metadata = json_pack(
        "{s:s, s:O, s:O*, s:[s]}", "resource", endpoint->resource,
        "authorization_servers",
        sz_pooled_json_texts(endpoint->issuers, r->pool), "scopes_supported",
        scopes, "bearer_methods_supported", "header");
    const char *text = sz_pooled_json_dump(sz_pooled_json(metadata, r->pool),
                                           JSON_COMPACT, r->pool);

    ap_set_content_type(r, "application/json");
    ap_set_content_length(r, (apr_off_t)strlen(text));
    ap_rputs(text, r);
}

/* Not inlined, so that other requests skip its prologue. */
__attribute__((noinline)) static int serve_metadata(request_rec *r)
{
    apr_size_t prefix_len = strlen(SZ_OAUTH_METADATA_PATH);
    const sz_endpoint *endpoint =
        r->main || r->proxyreq
                || strncmp(r->uri, SZ_OAUTH_METADATA_PATH, prefix_len) != 0
            ? NULL
            : find_described(r->server, r->uri + prefix_len);

    if (!endpoint) {
        return DECLINED;
    }

    int status = sz_origin_check(r, endpoint);
    if (status != OK) {
        return status;
    }
    /* No cache may give a browser the answer that has no CORS headers. */
    apr_table_setn(r->err_headers_out, "Vary", "Origin");
    if (r->method_number == M_GET) {
        send_metadata(r, endpoint);
        return OK;
    }
    apr_table_setn(r->headers_out, "Allow", "GET, HEAD, OPTIONS");
    r->status = r->method_number == M_OPTIONS ? HTTP_NO_CONTENT
                                              : HTTP_METHOD_NOT_ALLOWED;
    return OK;
}

/* A quick handler comes before every login, rewrite and ProxyPass. */
static int handle(request_rec *r, int is_lookup)
{
    (void)is_lookup;
    return r->uri && r->uri[0] == '/' && r->uri[1] == '.' ? serve_metadata(r)
                                                          : DECLINED;
}

void sz_oauth_register_hooks(void)
{
    ap_hook_check_config(check_endpoints, NULL, NULL, APR_HOOK_MIDDLE);
}

static void register_request_hooks(void)
{
    ap_hook_quick_handler(handle, NULL, NULL, APR_HOOK_REALLY_FIRST);
    sz_audience_register_hooks();
}

static const char *set_resource(sz_endpoint *endpoint, cmd_parms *cmd,
                                char *const words[])
{
    sz_hooks_add(register_request_hooks, cmd->pool);
    endpoint->resource = words[0];
    apr_array_clear(endpoint->issuers);
    endpoint->audiences = NULL;
    sz_list_add(&endpoint->audiences, endpoint->resource, cmd->pool);
    for (words++; *words; words++) {
        const char *audience =
            sz_setting_value_after("audience=", *words, cmd->pool);

        sz_list_add(audience ? &endpoint->audiences : &endpoint->issuers,
                    audience ? audience : *words, cmd->pool);
    }
    return endpoint->issuers->nelts ? check_settings(endpoint, cmd->pool)
                                    : "it needs an issuer after the URL";
}

static const char *add_scopes(sz_endpoint *endpoint, cmd_parms *cmd,
                              char *const words[])
{
    sz_setting_push_words(endpoint->scopes, words);
    return check_settings(endpoint, cmd->pool);
}

const command_rec sz_oauth_directives[] = {
    SZ_ENDPOINT_DIRECTIVE("SezzleeResource", 2, SZ_ANY_NUMBER, set_resource,
                          "the endpoint's public URL and its token issuers"),
    SZ_ENDPOINT_DIRECTIVE("SezzleeScopes", 1, SZ_ANY_NUMBER, add_scopes,
                          "the OAuth scopes that clients should ask for"),
    {.name = NULL},
};
