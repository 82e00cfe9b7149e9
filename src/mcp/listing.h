/* The meta-tools whose answers depend on what the caller may see. */
#ifndef SZ_MCP_LISTING_H
#define SZ_MCP_LISTING_H

#include "call/stored.h"
#include "mcp/meta_tools.h"
#include "search/search.h"

#define SZ_SEARCH_DEFAULT_LIMIT 20
#define SZ_SEARCH_MAX_LIMIT 50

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
    int is_uncertain;
} sz_hit;

/* Whether to show hit->tool, spending one of *probes_left on a doubt. */
int sz_listing_settle(sz_hit *hit, sz_verdict verdict,
                      const sz_service *service, const sz_lister *lister,
                      int *probes_left);

void sz_listing_search(sz_answer *answer, const sz_service *service,
                       const sz_lister *lister,
                       const sz_meta_arguments *arguments, apr_pool_t *pool);

void sz_listing_load(sz_answer *answer, const sz_service *service,
                     const sz_lister *lister,
                     const sz_meta_arguments *arguments, apr_pool_t *pool);

void sz_listing_read_result(sz_answer *answer, const sz_service *service,
                            const sz_lister *lister,
                            const sz_meta_arguments *arguments,
                            apr_pool_t *pool);

#endif
