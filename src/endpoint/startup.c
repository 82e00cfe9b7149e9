#include "endpoint/startup.h"

#include "apr_fnmatch.h"
#include "http_core.h"

#include "base/list.h"
#include "endpoint/catalogs.h"
#include "httpd/config.h"
#include "httpd/log.h"
#include "httpd/shared.h"

/* NULL when its lines make an endpoint. */
static const char *what_it_lacks(const sz_endpoint *endpoint)
{
    if (!sz_config_find(endpoint->server, endpoint->path)->has_handler) {
        return "has Sezzlee directives but no SetHandler sezzlee";
    }
    if (apr_is_empty_array(endpoint->plan.documents)
        && apr_is_empty_array(endpoint->plan.tools)) {
        return "has no tools; add SezzleeOpenAPI or SezzleeTool";
    }
    return NULL;
}

static int prepare_endpoints(apr_pool_t *pconf, apr_pool_t *plog,
                             apr_pool_t *ptemp, server_rec *server)
{
    const apr_array_header_t *endpoints = sz_config_endpoints();

    (void)plog;
    (void)ptemp;
    for (int i = 0; i < endpoints->nelts; i++) {
        const sz_endpoint *endpoint =
            APR_ARRAY_IDX(endpoints, i, sz_endpoint *);
        const char *lack = what_it_lacks(endpoint);

        if (lack) {
            ap_log_error(APLOG_MARK, APLOG_STARTUP | APLOG_EMERG, 0, server,
                         SZ_LOGNO(0156) "%s: this <Location> %s",
                         endpoint->origin, lack);
            return HTTP_INTERNAL_SERVER_ERROR;
        }
    }
    return sz_catalogs_prepare(pconf) ? OK : HTTP_INTERNAL_SERVER_ERROR;
}

/* As ap_location_walk() decides it. */
static bool covers(const core_dir_config *location, const char *path)
{
    apr_size_t len = strlen(location->d);

    if (location->r) {
        return ap_regexec(location->r, path, 0, NULL, 0) == 0;
    }
    if (location->d_is_fnmatch) {
        return apr_fnmatch(location->d, path, APR_FNM_PATHNAME) == APR_SUCCESS;
    }
    return strncmp(location->d, path, len) == 0
           && (!len || location->d[len - 1] == '/' || !path[len]
               || path[len] == '/');
}

static bool has_require(ap_conf_vector_t *section, const module *authz);

static bool any_if_has_require(ap_conf_vector_t *section, const module *authz)
{
    const core_dir_config *core = ap_get_core_module_config(section);

    for (int i = 0; core && i < sz_list_count(core->sec_if); i++) {
        if (has_require(APR_ARRAY_IDX(core->sec_if, i, ap_conf_vector_t *),
                        authz)) {
            return true;
        }
    }
    return false;
}

static bool has_require(ap_conf_vector_t *section, const module *authz)
{
    return ap_get_module_config(section, authz)
           || any_if_has_require(section, authz);
}

/* No file stands behind an endpoint, so only <Location> and <If> can guard it.
 */
static bool is_under_require(const sz_endpoint *endpoint)
{
    const module *authz = ap_find_linked_module("mod_authz_core.c");
    const server_rec *server = endpoint->server;
    const core_server_config *core =
        ap_get_core_module_config(server->module_config);
    const char *path = sz_config_find(server, endpoint->path)->spelling;

    for (int i = 0; authz && i < core->sec_url->nelts; i++) {
        ap_conf_vector_t *section =
            APR_ARRAY_IDX(core->sec_url, i, ap_conf_vector_t *);

        if (has_require(section, authz)
            && covers(ap_get_core_module_config(section), path)) {
            return true;
        }
    }
    return authz && any_if_has_require(server->lookup_defaults, authz);
}

static void report_warnings(const sz_endpoint *endpoint, int flags)
{
    const sz_service *service = &endpoint->service;

    for (apr_size_t i = 0; i < service->catalog->warnings.count; i++) {
        ap_log_error(APLOG_MARK, flags | APLOG_WARNING, 0, endpoint->server,
                     SZ_LOGNO(0101) "%s", service->catalog->warnings.items[i]);
    }
    if (service->warning) {
        ap_log_error(APLOG_MARK, flags | APLOG_WARNING, 0, endpoint->server,
                     SZ_LOGNO(0151) "%s: %s", endpoint->path, service->warning);
    }
}

static void report_state(const sz_endpoint *endpoint, int flags)
{
    if (endpoint->fault) {
        ap_log_error(APLOG_MARK, flags | APLOG_CRIT, 0, endpoint->server,
                     SZ_LOGNO(0155) "%s answers 503 until a restart finds this "
                                    "mended: %s",
                     endpoint->path, endpoint->fault);
        return;
    }
    if (!is_under_require(endpoint)) {
        ap_log_error(APLOG_MARK, flags | APLOG_WARNING, 0, endpoint->server,
                     SZ_LOGNO(0150) "%s: no Require applies to the endpoint "
                                    "%s, so anybody may search its tools; "
                                    "<Directory> and .htaccess do not guard "
                                    "it. Add one to this <Location>, or "
                                    "\"Require all granted\"",
                     endpoint->origin, endpoint->path);
    }
    ap_log_error(APLOG_MARK, flags | APLOG_INFO, 0, endpoint->server,
                 SZ_LOGNO(0102) "%s serves %" APR_SIZE_T_FMT " tools",
                 endpoint->path, endpoint->service.catalog->count);
}

/* The warnings of a shared catalog are given once. */
static void report_endpoints(int flags, apr_pool_t *pool)
{
    const apr_array_header_t *endpoints = sz_config_endpoints();
    apr_hash_t *reported = apr_hash_make(pool);

    for (int i = 0; i < endpoints->nelts; i++) {
        const sz_endpoint *endpoint =
            APR_ARRAY_IDX(endpoints, i, sz_endpoint *);
        const void *key = &endpoint->service.catalog;

        if (!apr_hash_get(reported, key, sizeof(key))) {
            apr_hash_set(reported, key, sizeof(key), endpoint);
            report_warnings(endpoint, flags);
        }
        report_state(endpoint, flags);
    }
}

static void report_to_terminal(apr_pool_t *pconf, server_rec *server)
{
    (void)server;
    report_endpoints(APLOG_STARTUP, pconf);
}

static int report_to_log(apr_pool_t *pconf, apr_pool_t *plog, apr_pool_t *ptemp,
                         server_rec *server)
{
    (void)pconf;
    (void)plog;
    (void)server;
    if (!sz_shared_is_rehearsal()) {
        report_endpoints(0, ptemp);
    }
    return OK;
}

void sz_startup_register_hooks(void)
{
    ap_hook_check_config(prepare_endpoints, NULL, NULL, APR_HOOK_FIRST);
    ap_hook_test_config(report_to_terminal, NULL, NULL, APR_HOOK_MIDDLE);
    ap_hook_post_config(report_to_log, NULL, NULL, APR_HOOK_MIDDLE);
}
