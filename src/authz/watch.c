#include "authz/watch.h"

#include <stddef.h>

#include "apr_atomic.h"

#define KEY_SIZE offsetof(sz_watch, plan)
#define CHECK_INTERVAL apr_time_from_sec(1)

static apr_array_header_t *all_watches;
static apr_hash_t *watches;

static void add_watch(const sz_location *location, const server_rec *server,
                      apr_pool_t *pool)
{
    sz_watch *watch = apr_palloc(pool, sizeof(*watch));

    *watch = (sz_watch){
        .endpoint = location->endpoint,
        .server = server,
        .plan = {.site = sz_site_of(server),
                 .own_method = "POST",
                 .own_path = location->spelling,
                 .catalog = location->endpoint->service.catalog,
                 .reads_htaccess = 1},
    };
    APR_ARRAY_PUSH(all_watches, sz_watch *) = watch;
    apr_hash_set(watches, watch, KEY_SIZE, watch);
}

void sz_watches_make(server_rec *main_server, apr_pool_t *pconf)
{
    all_watches = apr_array_make(pconf, 4, sizeof(sz_watch *));
    watches = apr_hash_make(pconf);
    for (const server_rec *server = main_server; server;
         server = server->next) {
        const apr_array_header_t *locations = sz_config_locations(server);

        for (int i = 0; i < locations->nelts; i++) {
            const sz_location *location =
                &APR_ARRAY_IDX(locations, i, sz_location);

            if (location->endpoint) {
                add_watch(location, server, pconf);
            }
        }
    }
}

const apr_array_header_t *sz_watches(void)
{
    return all_watches;
}

sz_watch *sz_watch_of(const sz_endpoint *endpoint, const server_rec *server)
{
    const void *key[] = {endpoint, server};
    sz_watch *watch = apr_hash_get(watches, key, KEY_SIZE);

    if (!watch) {
        key[1] = endpoint->server;
        watch = apr_hash_get(watches, key, KEY_SIZE);
    }
    return watch;
}

static apr_status_t let_go(void *held)
{
    sz_edition *edition = held;

    if (edition && !apr_atomic_dec32(&edition->holders)) {
        apr_pool_destroy(edition->pool);
    }
    return APR_SUCCESS;
}

static apr_status_t stop_watch(void *stopped)
{
    sz_watch *watch = stopped;

    let_go(watch->edition);
    watch->edition = NULL;
    return APR_SUCCESS;
}

void sz_watches_start(apr_pool_t *child_pool)
{
    for (int i = 0; i < all_watches->nelts; i++) {
        sz_watch *watch = APR_ARRAY_IDX(all_watches, i, sz_watch *);

        apr_thread_mutex_create(&watch->lock, APR_THREAD_MUTEX_DEFAULT,
                                child_pool);
        apr_pool_cleanup_register(child_pool, watch, stop_watch,
                                  apr_pool_cleanup_null);
    }
}

static sz_edition *build_edition(const sz_watch *watch)
{
    apr_pool_t *pool;

    /* It has no parent, since the last thread to hold it destroys it. */
    apr_pool_create_unmanaged(&pool);
    apr_pool_tag(pool, "sezzlee_gates");

    sz_edition *edition = apr_palloc(pool, sizeof(*edition));
    sz_gates *gates = sz_gates_build(&watch->plan, pool);

    *edition = (sz_edition){gates, sz_view_cache_make(gates, pool), pool, 1};
    return edition;
}

static int is_due(const sz_watch *watch, apr_time_t now)
{
    apr_interval_time_t age = now - watch->checked_at;

    /* Another thread may have read the clock a little later than this one. */
    return age >= CHECK_INTERVAL || age >= watch->endpoint->visibility_ttl
           || age < -CHECK_INTERVAL;
}

sz_edition *sz_watch_hold(sz_watch *watch, apr_time_t now, apr_pool_t *pool)
{
    apr_thread_mutex_lock(watch->lock);
    if (!watch->edition || is_due(watch, now)) {
        if (!watch->edition
            || sz_disk_has_changed(&watch->edition->gates->disk, pool)) {
            let_go(watch->edition);
            watch->edition = build_edition(watch);
        }
        watch->checked_at = now;
    }

    sz_edition *edition = watch->edition;

    apr_atomic_inc32(&edition->holders);
    apr_thread_mutex_unlock(watch->lock);
    apr_pool_cleanup_register(pool, edition, let_go, apr_pool_cleanup_null);
    return edition;
}
