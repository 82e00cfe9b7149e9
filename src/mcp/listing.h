/* What the answers that depend on the caller's view have in common. One thread
 * at a time. */
#ifndef SZ_LISTING_H
#define SZ_LISTING_H

#include "result/stored.h"
#include "mcp/service.h"
#include "search/search.h"

/* The server's knowledge of one caller. */
typedef struct {
    void *baton;
    void (*view)(void *baton, sz_view *view);
    sz_verdict (*verdict)(void *baton, const sz_tool *tool);
    sz_verdict (*probe)(void *baton, const sz_tool *tool);
    int probes_per_search; /* 0 when the probe tier is off */
    /* The caller's stored result, in `pool`, or NULL. NULL when there is no
     * store. */
    const sz_stored *(*fetch)(void *baton, sz_str handle, apr_pool_t *pool);
} sz_lister;

typedef struct {
    const sz_tool *tool;
    bool is_uncertain;
} sz_hit;

/* Whether to show hit->tool, spending one of *probes_left on a doubt. */
bool sz_listing_settle(sz_hit *hit, sz_verdict verdict,
                       const sz_service *service, const sz_lister *lister,
                       int *probes_left);

/* Its tool is NULL for one that is hidden, as for one that is absent. */
sz_hit sz_listing_look_up(const sz_service *service, const sz_lister *lister,
                          sz_str name);

/* The member that marks a doubt, if there is one. */
void sz_listing_put_doubt(sz_buf *out, sz_hit hit);

/* What load_tool answers, in at most `budget` bytes. */
void sz_listing_put_definition(sz_buf *out, sz_hit hit, bool is_full,
                               apr_size_t budget, apr_pool_t *pool);

/* An entry of a direct listing. */
void sz_listing_put_entry(sz_buf *out, sz_hit hit, apr_pool_t *pool);

#endif
