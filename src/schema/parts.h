/* The parts of a schema in a document: the object itself, and every one that
 * its allOf and $ref bring in. For start-up: one thread. */
#ifndef SZ_PARTS_H
#define SZ_PARTS_H

#include "document/document.h"
#include "schema/keyword.h"

typedef struct {
    sz_node *node;
    int end; /* the index after the parts that it brings in */
    sz_node *values[SZ_KEY_COUNT];
} sz_part;

typedef struct {
    sz_document *document;
    apr_array_header_t *list; /* of sz_part, the most specific first */
    apr_uint32_t mark;        /* on each part's node, until the next gather */
    bool follows_ref;
    const char *fault;
} sz_parts;

void sz_parts_init(sz_parts *parts, sz_document *document);

/* Replace the parts with those of all `nodes`. */
void sz_parts_gather(sz_parts *parts, sz_node *const *nodes, int count);

/* Replace them with those of `node` that `base`, which may be NULL, lacks. */
void sz_parts_gather_beyond(sz_parts *parts, sz_node *node, sz_node *base);

/* Add the parts of `node`, as the least specific. */
void sz_parts_add(sz_parts *parts, sz_node *node);

static inline sz_node *sz_parts_value(const sz_parts *parts, int index,
                                      sz_keyword keyword)
{
    return APR_ARRAY_IDX(parts->list, index, sz_part).values[keyword];
}

/* The most specific value of one of `types`, or NULL. */
sz_node *sz_parts_first(const sz_parts *parts, sz_keyword keyword,
                        unsigned types);

static inline bool sz_parts_say(const sz_parts *parts, sz_keyword flag)
{
    return sz_node_flag(sz_parts_first(parts, flag, SZ_JSON_ANY), false);
}

static inline bool sz_parts_are_nullable(const sz_parts *parts)
{
    return sz_parts_say(parts, SZ_KEY_NULLABLE)
           || sz_parts_say(parts, SZ_KEY_X_NULLABLE);
}

/* The one schema that the parts amount to, less what they say of this use of
 * it: what is inside any wrappers around `node`, which they were gathered
 * from. */
sz_node *sz_parts_core(const sz_parts *parts, sz_node *node);

#endif
