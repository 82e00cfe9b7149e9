/* A catalog's tags, folded. Immutable and shared by every thread. */
#ifndef SZ_TAGS_H
#define SZ_TAGS_H

#include "search/search.h"

typedef struct sz_tags sz_tags;

const sz_tags *sz_tags_build(const sz_catalog *catalog, apr_pool_t *pool,
                             apr_pool_t *scratch_pool);

/* By tool id, whether it carries all the query's tags. NULL when the query has
 * none. */
const unsigned char *sz_tags_select(const sz_tags *tags, const sz_query *query,
                                    apr_pool_t *pool);

/* As sz_search_put_tags(). */
void sz_tags_put(sz_buf *out, const sz_tags *tags, const sz_view *view);

#endif
