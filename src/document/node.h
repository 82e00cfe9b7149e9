/* A JSON text as a tree that is read on demand, so that what no tool needs
 * costs one skip and a number keeps its text. For start-up: one thread. */
#ifndef SZ_NODE_H
#define SZ_NODE_H

#include "apr_hash.h"
#include "apr_tables.h"

#include "base/buf.h"
#include "base/json.h"

#define SZ_BYTES_PER_STEP 32

typedef struct sz_node sz_node;

typedef struct {
    apr_pool_t *pool;
    const char *path; /* of its file */
    sz_node *root;
    apr_array_header_t *duplicates; /* of sz_node *: keys written twice */
    apr_array_header_t *staging;
    apr_hash_t *identifiers; /* $id and $anchor -> sz_node; made on demand */
    /* Counts the work of reading it: a step for each child that is listed, and
     * for each SZ_BYTES_PER_STEP of text. Trees may share one count. */
    apr_uint64_t *steps;
} sz_tree;

struct sz_node {
    sz_json json;
    sz_str key; /* decoded; empty in an array */
    sz_tree *tree;
    sz_node *parent;
    sz_node *children;
    apr_uint32_t count;

    /* Notes that readers keep on a node. */
    apr_uint32_t mark;
    sz_node *target; /* where this $ref leads */
    void *memo;
};

typedef struct {
    sz_node *items;
    apr_size_t count;
} sz_nodes;

/* `json` has been validated, and outlives the tree. */
sz_tree *sz_tree_make(apr_pool_t *pool, const char *path, sz_json json);

/* A value that the document implies, made of valid `json`. For references and
 * messages it stands where `place` does, which is no item of an array. */
sz_node *sz_node_make(const sz_node *place, sz_str json);

/* Every function below takes NULL for an absent node. */

static inline bool sz_node_is(const sz_node *node, unsigned types)
{
    return node && (node->json.type & types);
}

/* An object's members, sorted by key so that the order in the file has no
 * effect. Anything else has none. */
sz_nodes sz_node_members(sz_node *node);

/* An array's items. Anything else has none. */
sz_nodes sz_node_items(sz_node *node);

/* Either of the two. */
sz_nodes sz_node_children(sz_node *node);

sz_node *sz_node_find(sz_node *object, sz_str key);

static inline sz_node *sz_node_get(sz_node *object, const char *key)
{
    return sz_node_find(object, sz_str_of(key));
}

/* A string, number or boolean as text, since YAML makes a number of an
 * unquoted 1.0. Anything else is empty. */
sz_str sz_node_str(const sz_node *node);

/* The same, ended by NUL, in the tree's pool. */
const char *sz_node_text(const sz_node *node);

/* A boolean, also in quotes or as YAML 1.1 spells it; else `fallback`. */
bool sz_node_flag(const sz_node *node, bool fallback);

/* Only for a flag does the fallback make no difference. */
static inline bool sz_node_is_flag(const sz_node *node)
{
    return sz_node_flag(node, true) == sz_node_flag(node, false);
}

/* "file#/json/pointer", in the tree's pool. */
const char *sz_node_location(const sz_node *node);

/* The value in one spelling: no space, sorted keys, the fewest escapes. */
void sz_node_write(sz_buf *out, sz_node *node);

/* The order of members. */
int sz_key_compare(sz_str a, sz_str b);

/* Whether it has taken the place of an earlier member with its key. */
bool sz_node_is_written_twice(const sz_node *member);

#endif
