#include "visibility/gate_cache.h"

#include <stddef.h>

#include "apr_atomic.h"

#include "visibility/decide/scope_checks.h"

#define KEY_SIZE offsetof(sz_gate_cache, plan)
#define CHECK_INTERVAL apr_time_from_sec(1)

static apr_array_header_t *all_gate_caches;
static apr_hash_t *gate_caches;

static void add_gate_cache(const sz_location *location,
                           const server_rec *server, apr_pool_t *pool)
{
    sz_gate_cache *gate_cache = apr_palloc(pool, sizeof(*gate_cache));
    const sz_scope_rules *scopes = sz_scopes_rules_of(location->endpoint);

    *gate_cache = (sz_gate_cache){
        .endpoint = location->endpoint,
        .server = server,
        .plan = {.vhost = sz_vhost_of(server),
                 .own_method = "POST",
                 .own_path = location->spelling,
                 .catalog = location->endpoint->service.catalog,
                 .reads_htaccess = true,
                 .scopes_read_method = scopes && scopes->reads_method},
    };
    APR_ARRAY_PUSH(all_gate_caches, sz_gate_cache *) = gate_cache;
    apr_hash_set(gate_caches, gate_cache, KEY_SIZE, gate_cache);
}

void sz_gate_caches_make(server_rec *main_server, apr_pool_t *pconf)
{
    all_gate_caches = apr_array_make(pconf, 4, sizeof(sz_gate_cache *));
    gate_caches = apr_hash_make(pconf);
    for (const server_rec *server = main_server; server;
         server = server->next) {
        const apr_array_header_t *locations = sz_config_locations(server);

        for (int i = 0; i < locations->nelts; i++) {
            const sz_location *location =
                &APR_ARRAY_IDX(locations, i, sz_location);

            if (location->endpoint) {
                add_gate_cache(location, server, pconf);
            }
        }
    }
}

const apr_array_header_t *sz_gate_caches(void)
{
    return all_gate_caches;
}

sz_gate_cache *sz_gate_cache_of(const sz_endpoint *endpoint,
                                const server_rec *server)
{
    const void *key[] = {endpoint, server};
    sz_gate_cache *gate_cache = apr_hash_get(gate_caches, key, KEY_SIZE);

    if (!gate_cache) {
        key[1] = endpoint->server;
        gate_cache = apr_hash_get(gate_caches, key, KEY_SIZE);
    }
    return gate_cache;
}

static apr_status_t let_go(void *held)
{
    sz_generation *generation = held;

    if (generation && !apr_atomic_dec32(&generation->holders)) {
        apr_pool_destroy(generation->pool);
    }
    return APR_SUCCESS;
}

static apr_status_t stop_gate_cache(void *stopped)
{
    sz_gate_cache *gate_cache = stopped;

    let_go(gate_cache->generation);
    gate_cache->generation = NULL;
    return APR_SUCCESS;
}

void sz_gate_caches_start(apr_pool_t *child_pool)
{
    for (int i = 0; i < all_gate_caches->nelts; i++) {
        sz_gate_cache *gate_cache =
            APR_ARRAY_IDX(all_gate_caches, i, sz_gate_cache *);

        apr_thread_mutex_create(&gate_cache->lock, APR_THREAD_MUTEX_DEFAULT,
                                child_pool);
        apr_thread_mutex_create(&gate_cache->build_lock,
                                APR_THREAD_MUTEX_DEFAULT, child_pool);
        apr_pool_cleanup_register(child_pool, gate_cache, stop_gate_cache,
                                  apr_pool_cleanup_null);
    }
}

static sz_generation *hold_until(sz_generation *generation, apr_pool_t *pool)
{
    if (generation) {
        apr_atomic_inc32(&generation->holders);
        apr_pool_cleanup_register(pool, generation, let_go,
                                  apr_pool_cleanup_null);
    }
    return generation;
}

/* `base` is NULL for a build of all tools. */
static sz_generation *build_generation(const sz_gate_plan *plan,
                                       sz_generation *base,
                                       apr_abortfunc_t on_no_memory)
{
    apr_pool_t *pool;

    /* It has no parent, since the last thread to hold it destroys it. */
    apr_pool_create_unmanaged_ex(&pool, on_no_memory, NULL);
    apr_pool_tag(pool, "sezzlee_gates");

    sz_generation *generation = apr_pcalloc(pool, sizeof(*generation));

    generation->pool = pool;
    generation->holders = 1;
    if (base) {
        generation->base = hold_until(base, pool);
        generation->gates =
            sz_gates_rebuild(plan, base->gates, base->is_stale, pool);
    }
    else {
        generation->base = generation;
        generation->is_stale =
            apr_pcalloc(pool, plan->catalog->count * sizeof(bool));
        generation->gates = sz_gates_build(plan, pool);
    }
    generation->cache = sz_view_cache_make(generation->gates, pool);
    return generation;
}

static bool find_stale(sz_generation *generation, apr_pool_t *pool)
{
    sz_generation *base = generation->base;
    bool has_news = sz_stat_cache_find_stale(&base->gates->stat_cache,
                                             base->is_stale, pool);

    return has_news
           || (generation != base
               && sz_stat_cache_find_stale(&generation->gates->stat_cache,
                                           base->is_stale, pool));
}

/* NULL once most of its tools are stale, so that its memory is given back. */
static sz_generation *base_to_keep(const sz_generation *generation,
                                   apr_size_t tool_count)
{
    apr_size_t stale = 0;

    for (apr_size_t i = 0; generation && i < tool_count; i++) {
        stale += generation->base->is_stale[i];
    }
    return generation && stale <= tool_count / 2 ? generation->base : NULL;
}

/* Under build_lock, without which the generation is never replaced. */
static void refresh(sz_gate_cache *gate_cache, apr_time_t now, apr_pool_t *pool)
{
    const sz_gate_plan *plan = &gate_cache->plan;
    sz_generation *old = gate_cache->generation;
    sz_generation *fresh = old;

    if (!old || find_stale(old, pool)) {
        fresh = build_generation(plan, base_to_keep(old, plan->catalog->count),
                                 apr_pool_abort_get(pool));
    }
    apr_thread_mutex_lock(gate_cache->lock);
    gate_cache->generation = fresh;
    gate_cache->checked_at = now;
    apr_thread_mutex_unlock(gate_cache->lock);
    if (fresh != old) {
        let_go(old);
    }
}

static bool is_due(const sz_gate_cache *gate_cache, apr_time_t now)
{
    apr_interval_time_t age = now - gate_cache->checked_at;

    /* Another thread may have read the clock a little later than this one. */
    return !gate_cache->generation || age >= CHECK_INTERVAL
           || age >= gate_cache->endpoint->visibility_ttl
           || age < -CHECK_INTERVAL;
}

sz_generation *sz_gate_cache_hold(sz_gate_cache *gate_cache, apr_time_t now,
                                  apr_pool_t *pool)
{
    apr_thread_mutex_lock(gate_cache->lock);

    sz_generation *generation = hold_until(gate_cache->generation, pool);
    bool needs_look = is_due(gate_cache, now);

    apr_thread_mutex_unlock(gate_cache->lock);
    if (!needs_look) {
        return generation;
    }
    if (!generation) {
        apr_thread_mutex_lock(gate_cache->build_lock);
    }
    else if (apr_thread_mutex_trylock(gate_cache->build_lock) != APR_SUCCESS) {
        return generation;
    }
    if (is_due(gate_cache, now)) {
        refresh(gate_cache, now, pool);
    }
    apr_thread_mutex_unlock(gate_cache->build_lock);
    return sz_gate_cache_peek(gate_cache, pool);
}

sz_generation *sz_gate_cache_peek(sz_gate_cache *gate_cache, apr_pool_t *pool)
{
    apr_thread_mutex_lock(gate_cache->lock);

    sz_generation *generation = hold_until(gate_cache->generation, pool);

    apr_thread_mutex_unlock(gate_cache->lock);
    return generation;
}
