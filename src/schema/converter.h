/* The inside of a converter, for convert.c and edges.c. For start-up: one
 * thread. */
#ifndef SZ_CONVERTER_H
#define SZ_CONVERTER_H

#include "schema/convert.h"
#include "schema/discriminator.h"

/* A schema that is yet to be filled in. */
typedef struct {
    sz_schema *schema;
    sz_node *node;
    sz_node *const *nodes; /* in place of `node`, when several apply */
    int count;
    sz_node *tag;  /* of a subtype: see discriminator.h */
    sz_node *base; /* of a subtype that is to say only what it adds */
    bool is_nullable;
} sz_job;

struct sz_converter {
    sz_document *document;
    sz_texts *texts;
    sz_direction direction;
    apr_array_header_t *jobs;
    apr_hash_t *combinations; /* list of nodes -> variants */
    apr_hash_t *flattened;    /* sz_schema * -> sz_schema */
    sz_hierarchy *hierarchy;
    sz_schema *anything;
    sz_schema *null;

    /* For the job in hand. */
    sz_parts parts;
    sz_parts linked_parts;
    apr_array_header_t *edges;
    apr_array_header_t *branches;   /* of sz_edge */
    apr_array_header_t *properties; /* of property */
    apr_array_header_t *nodes;      /* of sz_node * */
    sz_buf *staging;
};

/* Each gives an edge, and queues a job for a schema that is new. */

/* To what `linked_parts`, gathered from `nodes`, describe. */
sz_edge sz_link_gathered(sz_converter *converter, sz_node *const *nodes,
                         int count);

sz_edge sz_link_to(sz_converter *converter, sz_keyword keyword,
                   sz_node *const *nodes, int count);

/* With a `base`, the subtype says only what it adds to that. */
sz_edge sz_link_to_subtype(sz_converter *converter, sz_keyword keyword,
                           sz_subtype subtype, sz_node *base);

/* The most specific example among the parts of a request's schema, or NULL. */
sz_node *sz_converter_example(const sz_converter *converter,
                              const sz_parts *parts);

#endif
