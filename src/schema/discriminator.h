/* What a discriminator means, in plain JSON Schema: which subtypes a schema
 * has, and which values of the tag property stand for each. For start-up: one
 * thread. */
#ifndef SZ_DISCRIMINATOR_H
#define SZ_DISCRIMINATOR_H

#include "schema/parts.h"

/* Which of a document's named schemas extend which. Read on demand. */
typedef struct sz_hierarchy sz_hierarchy;

sz_hierarchy *sz_hierarchy_make(sz_document *document);

/* A `tag` is a schema of one property, whose enum has the values. That enum is
 * open, since documents are often wrong about them. */
typedef struct {
    sz_node *node; /* NULL for a value that is of no subtype */
    sz_node *tag;  /* or NULL */
} sz_subtype;

typedef struct {
    sz_node *tag;  /* for the schema and its subtypes together; or NULL */
    sz_node *base; /* the part that the subtypes extend */
    sz_str property;
    const apr_array_header_t *subtypes; /* of sz_subtype; NULL for none */
} sz_lineage;

/* For a discriminator that goes with allOf. All zero when there is none. */
sz_lineage sz_lineage_of(sz_hierarchy *hierarchy, const sz_parts *parts);

/* For one that goes with `list`, the oneOf or anyOf that has `branch`. */
sz_subtype sz_subtype_of_branch(sz_hierarchy *hierarchy, const sz_parts *parts,
                                const sz_node *list, sz_node *branch);

#endif
