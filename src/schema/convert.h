/* From the schemas of a document to the shared graph. Each is converted once
 * for requests and once for responses, from a queue: references may go any
 * distance without recursion. For start-up: one thread. */
#ifndef SZ_CONVERT_H
#define SZ_CONVERT_H

#include "document/document.h"
#include "schema/schema.h"

typedef enum {
    SZ_FOR_REQUEST,
    SZ_FOR_RESPONSE
} sz_direction;

typedef struct sz_converter sz_converter;

/* A document has one. */
sz_converter *sz_converter_of(sz_document *document);

/* An edge to a settled schema. A `node` of NULL admits anything. */
sz_edge sz_convert(sz_converter *converter, sz_node *node,
                   sz_direction direction, apr_pool_t *scratch_pool);

/* The same for a whole parameter or body, which has its subtypes flattened. */
sz_edge sz_convert_input(sz_converter *converter, sz_node *node,
                         apr_pool_t *scratch_pool);

#endif
