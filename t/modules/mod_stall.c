/* SetHandler stall: an in-process handler that is silent until the file
 * tmp/release exists in the ServerRoot. */

#include "httpd.h"
#include "http_config.h"
#include "http_protocol.h"

static int handle(request_rec *r)
{
    apr_finfo_t info;

    if (strcmp(r->handler, "stall") != 0) {
        return DECLINED;
    }

    const char *release = ap_server_root_relative(r->pool, "tmp/release");
    while (apr_stat(&info, release, APR_FINFO_TYPE, r->pool) != APR_SUCCESS) {
        apr_sleep(apr_time_from_msec(20));
    }
    ap_rputs("late", r);
    return OK;
}

static void register_hooks(apr_pool_t *pool)
{
    (void)pool;
    ap_hook_handler(handle, NULL, NULL, APR_HOOK_MIDDLE);
}

AP_DECLARE_MODULE(stall) = {
    STANDARD20_MODULE_STUFF,
    .register_hooks = register_hooks,
};
