/* What a tool's schemas say in words: the names, descriptions and allowed
 * values of its arguments, and the fields of its result. The input schema has
 * only what an agent may give. Safe from any thread. */
#ifndef SZ_DETAILS_H
#define SZ_DETAILS_H

#include "openapi/tool.h"
#include "search/weights.h"

typedef void sz_detail_visitor(void *baton, sz_field field, sz_str text);

/* The work is bounded, whatever the size of the schemas. */
void sz_details_visit(const sz_tool *tool, sz_detail_visitor *visit,
                      void *baton, apr_pool_t *scratch_pool);

#endif
