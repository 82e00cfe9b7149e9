/* SetHandler orphan: leaves the retained mutex that the query names to an owner
 * who is dead, as a child does that is killed at the wrong moment. */

#include <pthread.h>

#include "apr_global_mutex.h"
#include "httpd.h"
#include "http_config.h"
#include "http_protocol.h"

static void *lock_and_die(void *mutex)
{
    return apr_global_mutex_lock(mutex) == APR_SUCCESS ? mutex : NULL;
}

static int handle(request_rec *r)
{
    if (strcmp(r->handler, "orphan") != 0) {
        return DECLINED;
    }

    apr_global_mutex_t **mutex = ap_retained_data_get(r->args);
    pthread_t owner;
    void *locked;

    if (!mutex || pthread_create(&owner, NULL, lock_and_die, *mutex) != 0
        || pthread_join(owner, &locked) != 0 || !locked) {
        return HTTP_INTERNAL_SERVER_ERROR;
    }
    /* The next owner finds it so. */
    return apr_global_mutex_lock(*mutex) == APR_SUCCESS
                   && apr_global_mutex_unlock(*mutex) == APR_SUCCESS
               ? HTTP_NO_CONTENT
               : HTTP_INTERNAL_SERVER_ERROR;
}

static void register_hooks(apr_pool_t *pool)
{
    (void)pool;
    ap_hook_handler(handle, NULL, NULL, APR_HOOK_MIDDLE);
}

AP_DECLARE_MODULE(orphan) = {
    STANDARD20_MODULE_STUFF,
    .register_hooks = register_hooks,
};
