/* A JSON value that can be changed. What is not looked into stays a span, and
 * every value and key keeps its bytes. For start-up: one thread. */
#ifndef SZ_DRAFT_H
#define SZ_DRAFT_H

#include "apr_hash.h"
#include "apr_tables.h"

#include "base/buf.h"
#include "base/json.h"

typedef struct sz_draft sz_draft;

struct sz_draft {
    sz_json json; /* once it has `children`, only the type holds */
    sz_str key;   /* decoded; empty in an array */
    sz_str written_key;
    sz_draft *parent;
    apr_array_header_t *children; /* of sz_draft *; made on demand */
    apr_hash_t *members;          /* by key, in a large object */
    apr_pool_t *pool;
    int depth;
    int mark; /* for its user */
    bool is_removed;
    bool has_removed_child;
};

typedef struct {
    sz_draft *const *items;
    apr_size_t count;
} sz_drafts;

sz_draft *sz_draft_make(sz_json json, apr_pool_t *pool);

/* Its items or members, in order; valid until it is changed. */
sz_drafts sz_draft_children(sz_draft *draft);

/* An object's member, or NULL. */
sz_draft *sz_draft_find(sz_draft *object, sz_str key);

/* Append to a container, or replace the member with that `key`, which is absent
 * for an array. */
void sz_draft_add(sz_draft *container, sz_json key, sz_json value);

/* Take it out of its parent. */
void sz_draft_remove(sz_draft *draft);

void sz_draft_write(sz_buf *out, sz_draft *draft);

#endif
