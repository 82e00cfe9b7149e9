/* A JSON Schema as a graph that all the tools of a catalog share. A definition
 * is put together from it on demand, so memory grows with the document and not
 * with the number of uses. Immutable once settled. */
#ifndef SZ_SCHEMA_H
#define SZ_SCHEMA_H

#include "schema/keyword.h"
#include "document/text.h"

typedef struct sz_schema sz_schema;

/* One use of a schema. */
typedef struct {
    sz_schema *schema;          /* NULL for a name in `required` */
    sz_text *name;              /* of a property */
    const sz_text *description; /* differs between uses; may be NULL */
    const sz_text *example;     /* of a request: compact JSON, or NULL */
    unsigned char keyword;      /* the sz_keyword that it stands under */
    bool is_ref;
    bool is_required;
    bool is_secret; /* writeOnly, a password, or a file's content */
} sz_edge;

struct sz_schema {
    /* A JSON object of the keywords that hold no schema, less `type` and
     * `description`; or NULL. */
    const sz_text *constraints;
    const sz_edge *edges; /* by keyword; a document's properties by name */
    const sz_text *name;  /* what to call it in $defs */
    const sz_text *tag;   /* what tells apart the subtypes in its anyOf */
    const char *fault;    /* why it, or one that it uses, is unreadable */
    apr_uint64_t digest;  /* of it and all that it uses */
    apr_uint32_t edge_count;
    apr_uint32_t least_len; /* its whole JSON text is no shorter */
    apr_uint32_t order;     /* for settling */
    apr_uint32_t low;

    /* Masks of sz_json_type. */
    unsigned char stated_types; /* 0 when it has no `type` */
    unsigned char types;        /* what its keywords imply */

    bool is_binary : 1;     /* bytes, not text */
    bool is_open : 1;       /* it invites properties that it does not name */
    bool is_closed : 1;     /* it forbids them */
    bool has_open_enum : 1; /* a value outside it may be valid too */
    bool is_merged : 1;     /* it holds edges of a schema that it refers to */
    bool is_cyclic : 1;
    bool reaches_cycle : 1;
    bool reaches_secret : 1;
    bool is_settled : 1;
};

typedef struct {
    const sz_edge *items;
    apr_size_t count;
} sz_edges;

sz_edges sz_schema_edges(const sz_schema *schema, sz_keyword keyword);

/* The branches of its anyOf or oneOf; it never has both. */
sz_edges sz_schema_alternatives(const sz_schema *schema);

/* What an array's items are, or NULL when no one schema says. */
const sz_schema *sz_schema_items(const sz_schema *schema);

sz_json sz_schema_constraint(const sz_schema *schema, const char *keyword);

/* An array of sz_edge, to change and give to sz_schema_make(). */
apr_array_header_t *sz_schema_copy_edges(const sz_schema *schema,
                                         apr_pool_t *pool);

/* An unsettled copy of `model` with other edges. */
sz_schema *sz_schema_make(const sz_schema *model,
                          const apr_array_header_t *edges, apr_pool_t *pool);

/* Work out what depends on other schemas, for `schema` and all that it uses.
 * The outcome does not depend on which schemas were settled before. */
void sz_schema_settle(sz_schema *schema, apr_pool_t *scratch_pool);

/* An object with the `properties` edges of `fields`. */
sz_schema *sz_schema_object(const sz_schema *model,
                            const apr_array_header_t *fields, apr_pool_t *pool,
                            apr_pool_t *scratch_pool);

#endif
