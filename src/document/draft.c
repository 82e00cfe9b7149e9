#include "document/draft.h"

#include "base/json_put.h"

/* Up to this many members, a search is quicker than a table. */
#define FEW_MEMBERS 16

sz_draft *sz_draft_make(sz_json json, apr_pool_t *pool)
{
    sz_draft *draft = apr_palloc(pool, sizeof(*draft));

    *draft = (sz_draft){.json = json, .pool = pool};
    return draft;
}

static void expand(sz_draft *draft)
{
    sz_json_iter children = sz_json_children(draft->json);
    sz_json key;
    sz_json value;

    draft->children = apr_array_make(draft->pool, 2, sizeof(sz_draft *));
    while (sz_json_next(&children, &key, &value)) {
        sz_draft_add(draft, key, value);
    }
}

/* Once for many removals, so that emptying a container takes linear time. */
static void drop_removed(sz_draft *draft)
{
    sz_draft **children = (sz_draft **)draft->children->elts;
    int kept = 0;

    for (int i = 0; i < draft->children->nelts; i++) {
        if (!children[i]->is_removed) {
            children[kept++] = children[i];
        }
    }
    draft->children->nelts = kept;
    draft->has_removed_child = false;
}

sz_drafts sz_draft_children(sz_draft *draft)
{
    if (!(draft->json.type & SZ_JSON_CONTAINER)) {
        return (sz_drafts){0};
    }
    if (!draft->children) {
        expand(draft);
    }
    if (draft->has_removed_child) {
        drop_removed(draft);
    }
    return (sz_drafts){(sz_draft *const *)draft->children->elts,
                       (apr_size_t)draft->children->nelts};
}

static void set_member(const sz_draft *object, sz_str key,
                       const sz_draft *member)
{
    if (object->members) {
        apr_hash_set(object->members, key.ptr, (apr_ssize_t)key.len, member);
    }
}

sz_draft *sz_draft_find(sz_draft *object, sz_str key)
{
    if (object->json.type != SZ_JSON_OBJECT) {
        return NULL;
    }
    if (object->members) {
        return apr_hash_get(object->members, key.ptr, (apr_ssize_t)key.len);
    }
    sz_drafts members = sz_draft_children(object);
    sz_draft *found = NULL;

    if (members.count > FEW_MEMBERS && !object->members) {
        object->members = apr_hash_make(object->pool);
    }
    for (apr_size_t i = 0; i < members.count; i++) {
        set_member(object, members.items[i]->key, members.items[i]);
        if (sz_str_equals(members.items[i]->key, key)) {
            found = members.items[i];
        }
    }
    return found;
}

void sz_draft_add(sz_draft *container, sz_json key, sz_json value)
{
    sz_draft *child = sz_draft_make(value, container->pool);

    if (!container->children) {
        expand(container);
    }
    child->parent = container;
    child->depth = container->depth + 1;
    if (container->json.type == SZ_JSON_OBJECT) {
        child->key = sz_json_string(container->pool, key);
        child->written_key = key.text;

        sz_draft *earlier = sz_draft_find(container, child->key);
        if (earlier) {
            sz_draft_remove(earlier);
        }
        set_member(container, child->key, child);
    }
    APR_ARRAY_PUSH(container->children, sz_draft *) = child;
}

void sz_draft_remove(sz_draft *draft)
{
    draft->is_removed = true;
    draft->parent->has_removed_child = true;
    set_member(draft->parent, draft->key, NULL);
}

void sz_draft_write(sz_buf *out, sz_draft *draft)
{
    if (!draft->children) {
        sz_put_raw(out, NULL, draft->json.text);
        return;
    }
    sz_drafts children = sz_draft_children(draft);
    bool is_object = draft->json.type == SZ_JSON_OBJECT;

    (is_object ? sz_put_object : sz_put_array)(out, NULL);
    for (apr_size_t i = 0; i < children.count; i++) {
        if (is_object) {
            sz_put_raw(out, NULL, children.items[i]->written_key);
            sz_buf_putc(out, ':');
        }
        sz_draft_write(out, children.items[i]);
    }
    (is_object ? sz_end_object : sz_end_array)(out);
}
