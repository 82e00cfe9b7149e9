/* SetHandler pools: names the parts of the request's connection that allocate
 * from a pool other than its own. */

#include "httpd.h"
#include "http_config.h"
#include "http_protocol.h"

static int handle(request_rec *r)
{
    const conn_rec *c = r->connection;

    if (strcmp(r->handler, "pools") != 0) {
        return DECLINED;
    }
    ap_rprintf(r, "foreign:%s%s%s",
               c->client_addr->pool == c->pool ? "" : " client_addr",
               c->local_addr->pool == c->pool ? "" : " local_addr",
               apr_table_elts(c->notes)->pool == c->pool ? "" : " notes");
    return OK;
}

static void register_hooks(apr_pool_t *pool)
{
    (void)pool;
    ap_hook_handler(handle, NULL, NULL, APR_HOOK_MIDDLE);
}

AP_DECLARE_MODULE(pools) = {
    STANDARD20_MODULE_STUFF,
    .register_hooks = register_hooks,
};
