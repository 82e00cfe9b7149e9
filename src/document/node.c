#include "document/node.h"

#include <stdlib.h>

#include "base/ascii.h"
#include "base/json_write.h"
#include "base/utf8.h"

#define LONGEST_LOCATION 1000

sz_tree *sz_tree_make(apr_pool_t *pool, const char *path, sz_json json)
{
    sz_tree *tree = apr_palloc(pool, sizeof(*tree));

    *tree = (sz_tree){.pool = pool,
                      .path = path,
                      .root = apr_palloc(pool, sizeof(sz_node)),
                      .duplicates = apr_array_make(pool, 0, sizeof(sz_node *)),
                      .staging = apr_array_make(pool, 16, sizeof(sz_node)),
                      .steps = apr_pcalloc(pool, sizeof(apr_uint64_t))};
    *tree->root = (sz_node){.json = json, .tree = tree};
    return tree;
}

sz_node *sz_node_make(const sz_node *place, sz_str json)
{
    apr_pool_t *pool = place->tree->pool;
    sz_node *node = apr_palloc(pool, sizeof(*node));

    *place->tree->steps += 1 + json.len / SZ_BYTES_PER_STEP;
    *node = (sz_node){
        .json = sz_json_trusted((sz_str){sz_str_dup(pool, json), json.len}),
        .key = place->key,
        .tree = place->tree,
        .parent = place->parent};
    return node;
}

int sz_key_compare(sz_str a, sz_str b)
{
    apr_size_t shared = a.len < b.len ? a.len : b.len;
    int order = shared ? memcmp(a.ptr, b.ptr, shared) : 0;

    return order ? order : (a.len > b.len) - (a.len < b.len);
}

static int by_key(const void *a, const void *b)
{
    return sz_key_compare(((const sz_node *)a)->key, ((const sz_node *)b)->key);
}

static int by_key_then_position(const void *a, const void *b)
{
    const char *first = ((const sz_node *)a)->json.text.ptr;
    const char *second = ((const sz_node *)b)->json.text.ptr;
    int order = by_key(a, b);

    return order ? order : (first > second) - (first < second);
}

static void sort_members(sz_node *object)
{
    sz_node *members = object->children;
    apr_uint32_t kept = 0;

    qsort(members, object->count, sizeof(*members), by_key_then_position);
    for (apr_uint32_t i = 0; i < object->count; i++) {
        if (kept && sz_str_equals(members[kept - 1].key, members[i].key)) {
            APR_ARRAY_PUSH(object->tree->duplicates, sz_node *) =
                &members[--kept];
        }
        members[kept++] = members[i];
    }
    object->count = kept;
}

static void expand(sz_node *node)
{
    sz_tree *tree = node->tree;
    sz_json_iter children = sz_json_children(node->json);
    sz_json key;
    sz_json value;

    apr_array_clear(tree->staging);
    while (sz_json_next(&children, &key, &value)) {
        APR_ARRAY_PUSH(tree->staging, sz_node) =
            (sz_node){.json = value,
                      .key = sz_json_string(tree->pool, key),
                      .tree = tree,
                      .parent = node};
    }
    node->count = (apr_uint32_t)tree->staging->nelts;
    node->children = apr_pmemdup(tree->pool, tree->staging->elts,
                                 node->count * sizeof(sz_node));
    if (node->json.type == SZ_JSON_OBJECT && node->count > 1) {
        sort_members(node);
    }
}

static sz_nodes children_of(sz_node *node, sz_json_type type)
{
    if (!sz_node_is(node, type)) {
        return (sz_nodes){0};
    }
    if (!node->children) {
        expand(node);
    }
    return (sz_nodes){node->children, node->count};
}

static sz_nodes counted(const sz_node *parent, sz_nodes children)
{
    for (apr_size_t i = 0; i < children.count; i++) {
        *parent->tree->steps +=
            1 + children.items[i].key.len / SZ_BYTES_PER_STEP;
    }
    return children;
}

sz_nodes sz_node_members(sz_node *node)
{
    return counted(node, children_of(node, SZ_JSON_OBJECT));
}

sz_nodes sz_node_items(sz_node *node)
{
    return counted(node, children_of(node, SZ_JSON_ARRAY));
}

sz_nodes sz_node_children(sz_node *node)
{
    return counted(node, children_of(node, SZ_JSON_CONTAINER));
}

bool sz_node_is_written_twice(const sz_node *member)
{
    const apr_array_header_t *duplicates = member->tree->duplicates;

    *member->tree->steps += (apr_size_t)duplicates->nelts / SZ_BYTES_PER_STEP;
    for (int i = 0; i < duplicates->nelts; i++) {
        if (APR_ARRAY_IDX(duplicates, i, sz_node *) == member) {
            return true;
        }
    }
    return false;
}

static int key_against_member(const void *key, const void *member)
{
    return sz_key_compare(*(const sz_str *)key, ((const sz_node *)member)->key);
}

sz_node *sz_node_find(sz_node *object, sz_str key)
{
    sz_nodes members = children_of(object, SZ_JSON_OBJECT);

    return members.count ? bsearch(&key, members.items, members.count,
                                   sizeof(sz_node), key_against_member)
                         : NULL;
}

sz_str sz_node_str(const sz_node *node)
{
    if (!sz_node_is(node, SZ_JSON_STRING | SZ_JSON_BOOLEAN | SZ_JSON_INTEGER
                              | SZ_JSON_NUMBER)) {
        return sz_str_of("");
    }
    *node->tree->steps += node->json.text.len / SZ_BYTES_PER_STEP;
    return sz_json_text(node->tree->pool, node->json);
}

const char *sz_node_text(const sz_node *node)
{
    return node ? sz_str_dup(node->tree->pool, sz_node_str(node)) : "";
}

bool sz_node_flag(const sz_node *node, bool fallback)
{
    static const char *const spellings[] = {"false", "true", "no",
                                            "yes",   "off",  "on"};

    if (sz_node_is(node, SZ_JSON_BOOLEAN)) {
        return *node->json.text.ptr == 't';
    }
    if (sz_node_is(node, SZ_JSON_STRING)) {
        sz_str text = sz_node_str(node);

        for (apr_size_t i = 0; i < SZ_COUNT_OF(spellings); i++) {
            if (sz_ascii_is(text, spellings[i])) {
                return i % 2;
            }
        }
    }
    return fallback;
}

static void write_pointer(sz_buf *out, const sz_node *node)
{
    if (!node->parent) {
        return;
    }
    write_pointer(out, node->parent);
    if (out->len > LONGEST_LOCATION) {
        return;
    }
    sz_json_write_pointer_token(out,
                                sz_utf8_prefix(node->key, LONGEST_LOCATION));
    if (node->parent->json.type == SZ_JSON_ARRAY) {
        sz_buf_put_number(out, (apr_uint64_t)(node - node->parent->children));
    }
}

const char *sz_node_location(const sz_node *node)
{
    sz_buf *out = sz_buf_make(node->tree->pool, 160);

    sz_buf_puts(out, node->tree->path);
    sz_buf_putc(out, '#');
    write_pointer(out, node);
    return sz_buf_cstr(out);
}

void sz_node_write(sz_buf *out, sz_node *node)
{
    sz_str text = node->json.text;
    bool is_object = node->json.type == SZ_JSON_OBJECT;

    if (node->json.type == SZ_JSON_STRING) {
        sz_json_write_string(out, sz_node_str(node));
        return;
    }
    if (!is_object && node->json.type != SZ_JSON_ARRAY) {
        sz_buf_add(out, text);
        return;
    }
    sz_nodes children = sz_node_children(node);
    sz_buf_putc(out, text.ptr[0]);
    for (apr_size_t i = 0; i < children.count; i++) {
        if (i) {
            sz_buf_putc(out, ',');
        }
        if (is_object) {
            sz_json_write_string(out, children.items[i].key);
            sz_buf_putc(out, ':');
        }
        sz_node_write(out, &children.items[i]);
    }
    sz_buf_putc(out, text.ptr[text.len - 1]);
}
