#include "schema/parts.h"

#include "base/ascii.h"

void sz_parts_init(sz_parts *parts, sz_document *document)
{
    *parts = (sz_parts){.document = document,
                        .list = apr_array_make(document->loader->scratch_pool,
                                               4, sizeof(sz_part))};
}

static sz_part *add_part(sz_parts *parts, sz_node *node)
{
    sz_nodes members = sz_node_members(node);
    sz_part *part = apr_array_push(parts->list);

    *part = (sz_part){.node = node};
    node->mark = parts->mark;
    sz_document_spend(parts->document, 1);
    for (apr_size_t i = 0; i < members.count; i++) {
        sz_keyword keyword = sz_keyword_named(members.items[i].key);

        if (keyword < SZ_KEY_COUNT) {
            part->values[keyword] = &members.items[i];
        }
        else if (sz_ascii_starts(members.items[i].key, SZ_EXTENSION)) {
            parts->fault =
                apr_psprintf(node->tree->pool, SZ_MISPLACED_EXTENSION,
                             sz_node_location(&members.items[i]));
        }
    }
    return part;
}

static void gather(sz_parts *parts, sz_node *node, int depth)
{
    if (!node || node->mark == parts->mark || parts->document->loader->error) {
        return;
    }
    if (depth > SZ_LONGEST_CHAIN) {
        parts->fault = apr_psprintf(
            node->tree->pool, "$ref and allOf go more than %d deep, at %s",
            SZ_LONGEST_CHAIN, sz_node_location(node));
        return;
    }
    int index = parts->list->nelts;
    const sz_part *part = add_part(parts, node);
    sz_nodes members = sz_node_items(part->values[SZ_KEY_ALL_OF]);
    sz_node *ref = part->values[SZ_KEY_REF];

    /* By custom, a later member refines an earlier one. */
    for (apr_size_t i = members.count; i--;) {
        gather(parts, &members.items[i], depth + 1);
    }
    if (sz_node_is(ref, SZ_JSON_STRING)) {
        parts->follows_ref = true;
        gather(parts, sz_document_resolve(parts->document, ref, &parts->fault),
               depth + 1);
    }
    APR_ARRAY_IDX(parts->list, index, sz_part).end = parts->list->nelts;
}

void sz_parts_gather(sz_parts *parts, sz_node *const *nodes, int count)
{
    apr_array_clear(parts->list);
    parts->mark = sz_texts_new_mark(parts->document->loader->texts);
    parts->follows_ref = false;
    parts->fault = NULL;
    for (int i = 0; i < count; i++) {
        gather(parts, nodes[i], 0);
    }
}

void sz_parts_gather_beyond(sz_parts *parts, sz_node *node, sz_node *base)
{
    /* Those of the base keep their marks, and so are passed over. */
    sz_parts_gather(parts, &base, 1);
    apr_array_clear(parts->list);
    gather(parts, node, 0);
}

void sz_parts_add(sz_parts *parts, sz_node *node)
{
    gather(parts, node, 0);
}

sz_node *sz_parts_first(const sz_parts *parts, sz_keyword keyword,
                        unsigned types)
{
    for (int i = 0; i < parts->list->nelts; i++) {
        if (sz_node_is(sz_parts_value(parts, i, keyword), types)) {
            return sz_parts_value(parts, i, keyword);
        }
    }
    return NULL;
}

static bool is_wrapper(const sz_part *part)
{
    for (sz_keyword keyword = SZ_KEY_TYPE; keyword < SZ_KEY_REF; keyword++) {
        if (part->values[keyword] && keyword != SZ_KEY_ALL_OF) {
            return false;
        }
    }
    return part->node->json.type == SZ_JSON_OBJECT;
}

sz_node *sz_parts_core(const sz_parts *parts, sz_node *node)
{
    const sz_part *list = (const sz_part *)parts->list->elts;
    int first = 0;
    int last = parts->list->nelts - 1;

    while (first <= last && is_wrapper(&list[first])) {
        first++;
    }
    while (last > first && is_wrapper(&list[last])) {
        last--;
    }
    if (first > last || parts->fault) {
        return node;
    }
    /* Parts come in preorder, so the core is the latest that spans both. */
    while (first > 0 && list[first].end <= last) {
        first--;
    }
    return list[first].node;
}
