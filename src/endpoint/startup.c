#include "endpoint/startup.h"

#include "httpd/config.h"
#include "httpd/log.h"
#include "httpd/shared.h"

#include "http_core.h"

static const char *check_sections(const sz_endpoint *endpoint, apr_pool_t *pool)
{
    const char *fault = NULL;

    if (!sz_config_find(endpoint->server, endpoint->path)->has_handler) {
        fault = "has Sezzlee directives but no SetHandler sezzlee";
    }
    else if (apr_is_empty_array(endpoint->plan.documents)
             && apr_is_empty_array(endpoint->plan.tools)) {
        fault = "has no tools; add SezzleeOpenAPI or SezzleeTool";
    }
    return fault ? apr_psprintf(pool, "%s: this <Location> %s",
                                endpoint->origin, fault)
                 : NULL;
}

static const char *prepare(sz_endpoint *endpoint, apr_pool_t *pool)
{
    const char *error = check_sections(endpoint, pool);
    const sz_catalog *catalog;
    apr_pool_t *scratch_pool;

    if (error) {
        return error;
    }
    /* With an allocator of its own, its memory goes back to the system. */
    apr_pool_create_unmanaged_ex(&scratch_pool, apr_pool_abort_get(pool), NULL);
    apr_pool_tag(scratch_pool, "sezzlee_scratch");
    error = sz_catalog_build(&catalog, &endpoint->plan, pool, scratch_pool);
    if (!error) {
        endpoint->service.listing_ttl_ms =
            (apr_uint32_t)apr_time_as_msec(endpoint->visibility_ttl);
        error =
            sz_service_prepare(&endpoint->service, catalog, pool, scratch_pool);
    }
    apr_pool_destroy(scratch_pool);
    return error;
}

static int build_catalogs(apr_pool_t *pconf, apr_pool_t *plog,
                          apr_pool_t *ptemp, server_rec *server)
{
    const apr_array_header_t *endpoints = sz_config_endpoints();

    (void)plog;
    (void)ptemp;
    for (int i = 0; i < endpoints->nelts; i++) {
        const char *error =
            prepare(APR_ARRAY_IDX(endpoints, i, sz_endpoint *), pconf);

        if (error) {
            ap_log_error(APLOG_MARK, APLOG_STARTUP | APLOG_EMERG, 0, server,
                         SZ_LOGNO(0100) "%s", error);
            return HTTP_INTERNAL_SERVER_ERROR;
        }
    }
    return OK;
}

static void report_catalogs(int flags)
{
    const apr_array_header_t *endpoints = sz_config_endpoints();

    for (int i = 0; i < endpoints->nelts; i++) {
        const sz_endpoint *endpoint =
            APR_ARRAY_IDX(endpoints, i, sz_endpoint *);
        const sz_catalog *catalog = endpoint->service.catalog;

        for (apr_size_t n = 0; n < catalog->warnings.count; n++) {
            ap_log_error(APLOG_MARK, flags | APLOG_WARNING, 0, endpoint->server,
                         SZ_LOGNO(0101) "%s", catalog->warnings.items[n]);
        }
        ap_log_error(APLOG_MARK, flags | APLOG_INFO, 0, endpoint->server,
                     SZ_LOGNO(0102) "%s serves %" APR_SIZE_T_FMT " tools",
                     endpoint->path, catalog->count);
    }
}

static void report_to_terminal(apr_pool_t *pconf, server_rec *server)
{
    (void)pconf;
    (void)server;
    report_catalogs(APLOG_STARTUP);
}

static int report_to_log(apr_pool_t *pconf, apr_pool_t *plog, apr_pool_t *ptemp,
                         server_rec *server)
{
    (void)pconf;
    (void)plog;
    (void)ptemp;
    (void)server;
    if (!sz_shared_is_rehearsal()) {
        report_catalogs(0);
    }
    return OK;
}

void sz_startup_register_hooks(void)
{
    ap_hook_check_config(build_catalogs, NULL, NULL, APR_HOOK_FIRST);
    ap_hook_test_config(report_to_terminal, NULL, NULL, APR_HOOK_MIDDLE);
    ap_hook_post_config(report_to_log, NULL, NULL, APR_HOOK_MIDDLE);
}
