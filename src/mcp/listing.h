/* The meta-tools whose answers depend on what the caller may see. */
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

/* What load_tool answers. */
void sz_listing_write_definition(sz_buf *out, const sz_service *service,
                                 sz_hit hit, apr_pool_t *pool);

#endif
