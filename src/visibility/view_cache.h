/* Recent callers' decisions for one set of gates, under a secret digest of the
 * facts that those gates read. Bounded in size. Its user locks it. */
#ifndef SZ_VIEW_CACHE_H
#define SZ_VIEW_CACHE_H

#include "visibility/decide/stand_in.h"
#include "search/view.h"

typedef struct {
    apr_size_t counts[SZ_VERDICT_COUNT];
    /* Each gate's sz_verdict, then each gate's sz_possibilities. */
    unsigned char bytes[];
} sz_decisions;

static inline apr_size_t sz_decisions_size(const sz_gates *gates)
{
    return sizeof(sz_decisions) + 2 * gates->count;
}

typedef struct sz_view_cache sz_view_cache;

sz_view_cache *sz_view_cache_make(const sz_gates *gates, apr_pool_t *pool);

/* Needs no lock. */
sz_digest sz_view_cache_key(const sz_viewer *viewer);

/* A copy of what was decided at `since` or later; else NULL. */
sz_decisions *sz_view_cache_get(const sz_view_cache *cache,
                                const sz_digest *key, apr_time_t since,
                                apr_time_t now, apr_pool_t *pool);

/* `decided_at` is when the first fact was read. */
void sz_view_cache_put(sz_view_cache *cache, const sz_digest *key,
                       const sz_decisions *decisions, apr_time_t decided_at);

#endif
