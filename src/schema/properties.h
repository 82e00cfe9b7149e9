/* A schema's `properties` edges, which are sorted by name. Safe from any
 * thread. */
#ifndef SZ_PROPERTIES_H
#define SZ_PROPERTIES_H

#include "schema/schema.h"

/* NULL when there is none. */
const sz_edge *sz_edges_find(sz_edges properties, sz_str name);

/* Sort the first `count` of an array of sz_edge. */
void sz_edges_sort(apr_array_header_t *edges, int count);

#endif
