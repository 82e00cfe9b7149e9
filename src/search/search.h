/* Ranked search over a catalog. The index is immutable and shared by every
 * thread. What a view hides has no effect on any answer. */
#ifndef SZ_SEARCH_H
#define SZ_SEARCH_H

#include "base/buf.h"
#include "catalog/catalog.h"
#include "search/view.h"

#define SZ_QUERY_MAX_BYTES 4096
#define SZ_QUERY_MAX_TAGS 64

typedef struct sz_index sz_index;

typedef struct {
    sz_str text; /* UTF-8; a blank one lists by name */
    const sz_str *tags;
    apr_size_t tag_count;
    apr_size_t limit;
} sz_query;

const sz_index *sz_index_build(const sz_catalog *catalog, apr_pool_t *pool,
                               apr_pool_t *scratch_pool);

typedef struct {
    apr_size_t count;
    apr_size_t close_count; /* so many at the front score near the best */
} sz_found;

/* Write at most query->limit tool ids to `hits`, best first. */
sz_found sz_search(const sz_index *index, const sz_view *view,
                   const sz_query *query, apr_uint32_t *hits,
                   apr_pool_t *scratch_pool);

/* Whether a query's text has no word, and so lists by name. */
bool sz_query_is_blank(sz_str text);

/* The member `tags`, of the visible tools. Nothing when there are none, or more
 * than 200. */
void sz_search_put_tags(sz_buf *out, const sz_index *index,
                        const sz_view *view);

#endif
