#include "schema/properties.h"

#include <stdlib.h>

#include "document/node.h"

static int name_against_edge(const void *name, const void *edge)
{
    return sz_key_compare(*(const sz_str *)name,
                          sz_text_str(((const sz_edge *)edge)->name));
}

const sz_edge *sz_edges_find(sz_edges properties, sz_str name)
{
    return properties.count ? bsearch(&name, properties.items, properties.count,
                                      sizeof(sz_edge), name_against_edge)
                            : NULL;
}

static int by_name(const void *a, const void *b)
{
    sz_str name = sz_text_str(((const sz_edge *)a)->name);

    return name_against_edge(&name, b);
}

void sz_edges_sort(apr_array_header_t *edges, int count)
{
    qsort(edges->elts, (apr_size_t)count, sizeof(sz_edge), by_name);
}
