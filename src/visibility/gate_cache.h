/* Keeps the gates of one endpoint on one virtual host, in one child process.
 * They are built at first need, as the child's user. When a file has changed,
 * one request walks the tools that rest on it again, while the others are
 * served from the old gates. Safe from any thread. */
#ifndef SZ_GATE_CACHE_H
#define SZ_GATE_CACHE_H

#include "apr_thread_mutex.h"

#include "visibility/view_cache.h"
#include "httpd/config.h"

/* One build of the gates. It lasts while any request holds it. */
typedef struct sz_generation {
    sz_gates *gates;
    sz_view_cache *cache;
    apr_pool_t *pool;
    apr_uint32_t holders;
    /* The last build of all tools, which it holds; or itself. */
    struct sz_generation *base;
    bool *is_stale; /* of a base, by tool id; under build_lock */
} sz_generation;

typedef struct {
    const sz_endpoint *endpoint;
    const server_rec *server;
    /* Those two are its key. */
    sz_gate_plan plan;
    apr_uint32_t *unprobed; /* a bit for each tool, shared by all children */

    apr_thread_mutex_t *build_lock; /* held while files are looked at */
    apr_thread_mutex_t *lock; /* of the rest, and only ever held briefly */
    sz_generation *generation;
    apr_time_t checked_at;
} sz_gate_cache;

/* In check_config, once the virtual hosts are read. */
void sz_gate_caches_make(server_rec *main_server, apr_pool_t *pconf);
void sz_gate_caches_start(apr_pool_t *child_pool);

/* Of sz_gate_cache *, by server and then by location. */
const apr_array_header_t *sz_gate_caches(void);

/* That of the endpoint's own server when `server` does not answer it. */
sz_gate_cache *sz_gate_cache_of(const sz_endpoint *endpoint,
                                const server_rec *server);

/* Gates that are good at `now`, held until `pool` ends. It waits only when
 * there are none yet. */
sz_generation *sz_gate_cache_hold(sz_gate_cache *gate_cache, apr_time_t now,
                                  apr_pool_t *pool);

/* The gates as they are, with no build and no look at any file, held until
 * `pool` ends. NULL before the first build. */
sz_generation *sz_gate_cache_peek(sz_gate_cache *gate_cache, apr_pool_t *pool);

#endif
