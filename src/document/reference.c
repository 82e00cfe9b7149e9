/* Where the references of a document lead. */
#include "document/document.h"

#include "base/ascii.h"
#include "base/percent.h"
#include "base/utf8.h"

static sz_node *step_into(sz_node *node, sz_str token)
{
    sz_nodes items = sz_node_items(node);
    apr_uint64_t index;

    if (!items.count) {
        return sz_node_find(node,
                            sz_json_pointer_name(token, node->tree->pool));
    }
    return sz_ascii_to_number(token, &index) && index < items.count
               ? &items.items[index]
               : NULL;
}

static sz_node *walk_pointer(sz_node *node, const char *pointer)
{
    while (node && *pointer) {
        sz_str token = {pointer + 1, strcspn(pointer + 1, "/")};

        node = step_into(node, token);
        pointer = token.ptr + token.len;
    }
    return node;
}

static void note_identifiers(apr_hash_t *identifiers, sz_node *node)
{
    sz_nodes children = sz_node_children(node);

    for (apr_size_t i = 0; i < children.count; i++) {
        sz_node *child = &children.items[i];
        bool is_anchor = sz_str_is(child->key, "$anchor");

        if (sz_node_is(child, SZ_JSON_STRING)
            && (is_anchor || sz_str_is(child->key, "$id"))) {
            apr_hash_set(identifiers,
                         apr_pstrcat(node->tree->pool, is_anchor ? "#" : "",
                                     sz_node_text(child), NULL),
                         APR_HASH_KEY_STRING, node);
        }
        note_identifiers(identifiers, child);
    }
}

/* The schema in a file with this $id, or this "#" and $anchor. */
static sz_node *find_identified(sz_tree *tree, const char *identifier)
{
    if (!tree->identifiers) {
        tree->identifiers = apr_hash_make(tree->pool);
        note_identifiers(tree->identifiers, tree->root);
    }
    return apr_hash_get(tree->identifiers, identifier, APR_HASH_KEY_STRING);
}

/* A pointer starts at the nearest schema with an $id, else at the top of the
 * file. Generators also paste in schemas with their own $defs and no $id. */
static sz_node *find_in_same_file(sz_node *ref, const char *pointer)
{
    sz_node *target = NULL;

    for (sz_node *scope = ref->parent; scope && !target;
         scope = scope->parent) {
        if (!scope->parent
            || sz_node_is(sz_node_get(scope, "$id"), SZ_JSON_STRING)) {
            target = walk_pointer(scope, pointer);
        }
    }
    for (sz_node *scope = ref->parent; scope && !target;
         scope = scope->parent) {
        if (sz_node_get(scope, "$defs") || sz_node_get(scope, "definitions")) {
            target = walk_pointer(scope, pointer);
        }
    }
    return target;
}

static bool is_url(const char *address)
{
    return address[strcspn(address, ":/")] == ':' || !strncmp(address, "//", 2);
}

/* `address` made absolute against `self`, a document's own URI. */
static const char *resolve_against(const char *self, const char *address,
                                   apr_pool_t *pool)
{
    const char *last_slash = strrchr(self, '/');
    const char *host = strstr(self, "//");
    const char *end = last_slash ? last_slash + 1 : self;

    if (is_url(address)) {
        return address;
    }
    if (*address == '/') {
        end = host ? host + 2 + strcspn(host + 2, "/") : self;
    }
    while (sz_ascii_starts(sz_str_of(address), "./")) {
        address += 2;
    }
    return apr_psprintf(pool, "%.*s%s", (int)(end - self), self, address);
}

/* OpenAPI 3.2's $self is where the document is published. A URI there names the
 * document itself, one of its schemas, or a file that lies beside it. */
static sz_node *find_published(sz_document *document, const char *address)
{
    apr_pool_t *pool = document->loader->scratch_pool;
    sz_node *root = document->root;
    const char *self = sz_node_text(sz_node_get(root, "$self"));
    const char *directory = resolve_against(self, "", pool);
    const char *uri = resolve_against(self, address, pool);
    const char *cause;

    if (strcmp(uri, self) == 0) {
        return root;
    }
    sz_node *schema = find_identified(root->tree, uri);
    if (schema || !*directory || !is_url(address)
        || strncmp(uri, directory, strlen(directory)) != 0) {
        return schema;
    }
    return sz_document_open_part(
        document, root->tree, sz_percent_decode(uri + strlen(directory), pool),
        &cause);
}

static sz_node *find_addressed(sz_document *document, const sz_tree *from,
                               const char *address, const char **cause)
{
    apr_pool_t *pool = document->loader->scratch_pool;
    sz_node *start = NULL;

    if (is_url(address)) {
        *cause = "is a URL, and none is fetched (save the file beside the "
                 "document, and refer to it by its path)";
    }
    else {
        start = sz_document_open_part(document, from,
                                      sz_percent_decode(address, pool), cause);
    }
    if (!start) {
        start = find_identified(document->root->tree, address);
    }
    return start ? start : find_published(document, address);
}

static sz_node *find_target(sz_document *document, sz_node *ref,
                            const char **cause)
{
    apr_pool_t *pool = document->loader->scratch_pool;
    char *fragment = sz_str_dup(pool, sz_node_str(ref));
    const char *address = strsep(&fragment, "#");
    const char *pointer = fragment ? sz_percent_decode(fragment, pool) : "";
    const char *anchor = *pointer && *pointer != '/'
                             ? apr_pstrcat(pool, "#", pointer, NULL)
                             : NULL;

    if (!*address && !anchor) {
        return fragment ? find_in_same_file(ref, pointer) : NULL;
    }
    sz_node *start = *address
                         ? find_addressed(document, ref->tree, address, cause)
                         : ref->tree->root;
    if (!start) {
        return NULL;
    }
    return anchor ? find_identified(start->tree, anchor)
                  : walk_pointer(start, pointer);
}

sz_node *sz_document_resolve(sz_document *document, sz_node *ref,
                             const char **fault)
{
    apr_pool_t *pool = document->loader->scratch_pool;
    const char *cause = "leads nowhere";

    /* The value of a $ref is no schema, so its memo is free for the fault. */
    if (!ref->target && !ref->memo
        && !(ref->target = find_target(document, ref, &cause))) {
        ref->memo = apr_psprintf(pool, "the $ref \"%s\" %s, at %s",
                                 sz_utf8_excerpt(pool, sz_node_str(ref)), cause,
                                 sz_node_location(ref->parent));
    }
    if (!ref->target) {
        *fault = ref->memo;
    }
    return ref->target;
}

sz_node *sz_document_follow(sz_document *document, sz_node *node,
                            const char **fault)
{
    for (int links = 0; links <= SZ_LONGEST_CHAIN; links++) {
        sz_node *ref = sz_node_get(node, "$ref");

        sz_document_spend(document, 1);
        if (!sz_node_is(ref, SZ_JSON_STRING)) {
            return node;
        }
        node = sz_document_resolve(document, ref, fault);
    }
    *fault = apr_psprintf(document->loader->scratch_pool,
                          "references go round in a circle or through more "
                          "than %d others, at %s",
                          SZ_LONGEST_CHAIN,
                          node ? sz_node_location(node) : document->origin);
    return NULL;
}
