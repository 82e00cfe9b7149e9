#include "document/document.h"

#include <stdlib.h>

#include "apr_file_io.h"
#include "apr_fnmatch.h"
#include "apr_lib.h"

#include "base/ascii.h"
#include "base/percent.h"
#include "base/utf8.h"
#include "document/yaml.h"

#define LARGEST_DOCUMENT_MIB 256
#define FREE_STEPS 4000000
#define LONGEST_QUOTED_LINE 120
#define NO_BREAK_SPACE "\xC2\xA0"

/* Files. */

static apr_status_t read_bytes(sz_document *document, const char *path,
                               sz_str *bytes)
{
    apr_pool_t *pool = document->loader->scratch_pool;
    apr_finfo_t info;
    apr_file_t *file;
    apr_status_t status =
        apr_stat(&info, path, APR_FINFO_TYPE | APR_FINFO_SIZE, pool);

    if (status) {
        return status;
    }
    if (info.filetype != APR_REG) {
        return info.filetype == APR_DIR ? EISDIR : APR_EINVAL;
    }
    if (info.size
        > ((apr_off_t)LARGEST_DOCUMENT_MIB << 20) - (apr_off_t)document->size) {
        return EFBIG;
    }
    if ((status = apr_file_open(&file, path, APR_FOPEN_READ, 0, pool))) {
        return status;
    }
    char *data = apr_palloc(pool, (apr_size_t)info.size + 1);
    *bytes = (sz_str){data, (apr_size_t)info.size};
    document->size += bytes->len;
    status = bytes->len ? apr_file_read_full(file, data, bytes->len, NULL)
                        : APR_SUCCESS;
    apr_file_close(file);
    return status;
}

/* YAML would read most broken JSON as something else. It also reads UTF-16. */
static bool is_meant_as_json(const char *path, sz_str text)
{
    return (sz_json_trusted(text).type == SZ_JSON_OBJECT
            || sz_ascii_starts(text, "/"))
           && !sz_str_has(text, '\0')
           && apr_fnmatch("*.y*ml", path, APR_FNM_CASE_BLIND) != APR_SUCCESS;
}

/* The line with a fault, for a message, and what an editor would not show. */
static const char *quote_line(sz_str text, apr_size_t number, bool is_yaml,
                              apr_pool_t *pool)
{
    sz_str before = {0};
    sz_str line = {0};

    for (; number; number--) {
        before = line;
        line = sz_str_cut(&text, '\n');
    }
    if (sz_ascii_contains(before, sz_str_of(NO_BREAK_SPACE))
        || sz_ascii_contains(line, sz_str_of(NO_BREAK_SPACE))) {
        return "; is a no-break space here or on the line before meant as a "
               "space?";
    }
    if (is_yaml && line.len
        && sz_str_has(
            (sz_str){line.ptr, (apr_size_t)(sz_str_trim(line).ptr - line.ptr)},
            '\t')) {
        return "; a tab indents this line";
    }
    line = sz_str_trim(line);
    return line.len && line.len <= LONGEST_QUOTED_LINE && sz_utf8_is_valid(line)
                   && !sz_ascii_has_control(line)
               ? apr_pstrcat(pool, ", in: ", sz_str_dup(pool, line), NULL)
               : "";
}

/* Returns an absent value when it has stopped the loader. */
static sz_json parse(sz_document *document, const char *path, sz_str text)
{
    apr_pool_t *pool = document->loader->scratch_pool;
    sz_json_error error;
    sz_json json = sz_json_parse(pool, text, &error);

    if (json.type) {
        return json;
    }
    apr_size_t line = sz_line_at(text, error.offset);
    bool is_yaml = !is_meant_as_json(path, text);

    if (is_yaml) {
        sz_buf *converted = sz_buf_make(pool, text.len);

        error.cause = sz_yaml_to_json(converted, text, &line, pool);
        if (!error.cause) {
            /* Only nesting through aliases can fail here, on no one line. */
            json = sz_json_parse(pool, sz_buf_str(converted), &error);
        }
    }
    if (!json.type) {
        sz_loader_stop(
            document->loader, "%s: %s%s: %s%s", document->origin, path,
            line ? apr_psprintf(pool, ":%" APR_SIZE_T_FMT, line) : "",
            error.cause, quote_line(text, line, is_yaml, pool));
    }
    return json;
}

static sz_tree *add_tree(sz_document *document, const char *path,
                         const char *real_path, sz_json json)
{
    sz_tree *tree = sz_tree_make(document->loader->scratch_pool, path, json);

    tree->steps = &document->steps;
    document->most_steps += json.text.len;
    apr_hash_set(document->files, real_path, APR_HASH_KEY_STRING, tree);
    return tree;
}

/* Returns NULL when it has stopped the loader. */
static sz_tree *read_tree(sz_document *document, const char *path,
                          const char *real_path)
{
    sz_str bytes = {0};
    apr_status_t status = read_bytes(document, path, &bytes);

    if (status == EFBIG) {
        sz_loader_stop(document->loader,
                       "%s: %s: the document is larger than %d MiB",
                       document->origin, path, LARGEST_DOCUMENT_MIB);
        return NULL;
    }
    if (status) {
        char cause[128];

        sz_loader_stop(document->loader, "%s: cannot read %s: %s",
                       document->origin, path,
                       apr_strerror(status, cause, sizeof(cause)));
        return NULL;
    }
    APR_ARRAY_PUSH(document->loader->files, const char *) =
        sz_texts_keep(document->loader->texts, real_path);
    sz_json json = parse(document, path, sz_utf8_without_bom(bytes));
    return json.type ? add_tree(document, path, real_path, json) : NULL;
}

/* NULL, with errno set, when the file cannot be reached. */
static const char *real_path_of(const char *path, apr_pool_t *pool)
{
    char real[APR_PATH_MAX];

    return realpath(path, real) ? apr_pstrdup(pool, real) : NULL;
}

static const char *beside(const char *path, const char *name, apr_pool_t *pool)
{
    sz_str directory = {path, (apr_size_t)(apr_filepath_name_get(path) - path)};

    return *name == '/'
               ? name
               : apr_pstrcat(pool, sz_str_dup(pool, directory), name, NULL);
}

static sz_document *make(sz_loader *loader, const char *origin)
{
    sz_document *document = apr_palloc(loader->scratch_pool, sizeof(*document));

    *document = (sz_document){.loader = loader,
                              .origin = origin,
                              .files = apr_hash_make(loader->scratch_pool),
                              .staging = sz_buf_make(loader->scratch_pool, 0),
                              .most_steps = FREE_STEPS};
    return document;
}

sz_document *sz_document_open(sz_loader *loader, const char *origin,
                              const char *path)
{
    apr_pool_t *pool = loader->scratch_pool;
    sz_document *document = make(loader, origin);
    const char *real_path = real_path_of(path, pool);
    sz_tree *tree = read_tree(document, path, real_path ? real_path : path);

    if (!tree) {
        return NULL;
    }
    document->root = tree->root;
    document->directory = real_path_of(beside(path, ".", pool), pool);
    return document;
}

sz_document *sz_document_of(sz_loader *loader, const char *origin, sz_str json)
{
    sz_document *document = make(loader, origin);

    document->root =
        add_tree(document, origin, origin, sz_json_trusted(json))->root;
    return document;
}

/* References. */

static bool is_inside(const char *path, const char *directory)
{
    apr_size_t len = strlen(directory);

    return strncmp(path, directory, len) == 0 && (len == 1 || path[len] == '/');
}

static sz_node *open_part(sz_document *document, const sz_tree *from,
                          const char *address, const char **cause)
{
    apr_pool_t *pool = document->loader->scratch_pool;

    if (address[strcspn(address, ":/")] == ':' || !strncmp(address, "//", 2)) {
        *cause = "is a URL, and none is fetched (save the file beside the "
                 "document, and refer to it by its path)";
        return NULL;
    }
    const char *path =
        beside(from->path, sz_percent_decode(address, pool), pool);
    const char *real_path = real_path_of(path, pool);
    if (!real_path || !document->directory) {
        char reason[128];

        apr_strerror(real_path ? APR_ENOENT : apr_get_os_error(), reason,
                     sizeof(reason));
        *cause = apr_psprintf(pool, "names %s, which cannot be read (%s)", path,
                              reason);
        return NULL;
    }
    sz_tree *tree =
        apr_hash_get(document->files, real_path, APR_HASH_KEY_STRING);
    if (!tree && !is_inside(real_path, document->directory)) {
        *cause = apr_psprintf(
            pool,
            "names %s, outside the document's directory %s (move the document "
            "to a directory above all its files, or bundle them into one)",
            real_path, document->directory);
        return NULL;
    }
    if (!tree && !document->loader->error) {
        tree = read_tree(document, real_path, real_path);
    }
    return tree ? tree->root : NULL;
}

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

    if (!*address) {
        return anchor     ? find_identified(ref->tree, anchor)
               : fragment ? find_in_same_file(ref, pointer)
                          : NULL;
    }
    sz_node *start = open_part(document, ref->tree, address, cause);
    if (!start) {
        start = find_identified(document->root->tree, address);
    }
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

/* Reading. */

void sz_document_spend(sz_document *document, apr_size_t steps)
{
    document->steps += steps;
    if (document->steps <= document->most_steps) {
        return;
    }
    sz_loader_stop(document->loader,
                   "%s: %s: its references expand to more than %d values plus "
                   "one for each byte of the document",
                   document->origin, document->root->tree->path, FREE_STEPS);
}

sz_text *sz_document_text(sz_document *document, const sz_node *node)
{
    sz_str text = sz_str_trim(sz_node_str(node));

    return text.len ? sz_texts_add(document->loader->texts, text) : NULL;
}

void sz_document_warn_of_duplicates(const sz_document *document)
{
    for (apr_hash_index_t *file = apr_hash_first(NULL, document->files); file;
         file = apr_hash_next(file)) {
        const sz_tree *tree = apr_hash_this_val(file);

        for (int i = 0; i < tree->duplicates->nelts; i++) {
            sz_loader_warn(document->loader,
                           "%s: written twice; the last one is used",
                           sz_node_location(
                               APR_ARRAY_IDX(tree->duplicates, i, sz_node *)));
        }
    }
}
