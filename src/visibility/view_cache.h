/* Recent callers' decisions for one set of gates, under a secret digest of the
 * facts that those gates read. Bounded in size. Safe from any thread. */
#ifndef SZ_VIEW_CACHE_H
#define SZ_VIEW_CACHE_H

#include "visibility/decide/decision.h"

typedef struct {
    apr_size_t counts[SZ_VERDICT_COUNT];
    /* Each gate's sz_verdict, then each gate's sz_outcomes. */
    unsigned char bytes[];
} sz_decisions;

static inline apr_size_t sz_decisions_size(const sz_gates *gates)
{
    return sizeof(sz_decisions) + 2 * gates->count;
}

typedef struct sz_view_cache sz_view_cache;

sz_view_cache *sz_view_cache_make(const sz_gates *gates, apr_pool_t *pool);

const sz_premerged *sz_view_cache_premerged(const sz_view_cache *cache);

sz_digest sz_view_cache_key(const sz_viewer *viewer);

/* A copy of what was decided for this caller at most `ttl` ago; else NULL. */
sz_decisions *sz_view_cache_get(sz_view_cache *cache, const sz_digest *key,
                                apr_interval_time_t ttl, apr_pool_t *pool);

/* Decides every gate. */
typedef sz_decisions *sz_view_maker(sz_viewer *viewer);

/* Runs `make`, and keeps its result for `ttl`. If another thread is doing that
 * for the same key, waits for its result instead. */
sz_decisions *sz_view_cache_make_view(sz_view_cache *cache,
                                      const sz_digest *key,
                                      apr_interval_time_t ttl,
                                      sz_view_maker *make, sz_viewer *viewer);

/* For each gate: it was hidden from somebody since this was last cleared. */
void sz_view_cache_set_hidden(sz_view_cache *cache, apr_size_t gate,
                              bool is_hidden);
bool sz_view_cache_was_hidden(const sz_view_cache *cache, apr_size_t gate);

#endif
