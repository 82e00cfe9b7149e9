#include "document/document.h"

#include <stdlib.h>

#include "apr_file_info.h"
#include "apr_lib.h"

#include "base/ascii.h"
#include "document/overlay.h"
#include "document/source.h"

#define FREE_STEPS 4000000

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
    apr_pool_t *pool = loader->scratch_pool;
    sz_document *document = apr_palloc(pool, sizeof(*document));

    *document =
        (sz_document){.loader = loader,
                      .origin = origin,
                      .trees = apr_hash_make(pool),
                      .files = apr_array_make(pool, 1, sizeof(const char *)),
                      .staging = sz_buf_make(pool, 0),
                      .most_steps = FREE_STEPS};
    return document;
}

static sz_node *add_tree(sz_document *document, const char *path,
                         const char *real_path, sz_json json)
{
    sz_tree *tree = sz_tree_make(document->loader->scratch_pool, path, json);

    tree->steps = &document->steps;
    document->most_steps += json.text.len;
    apr_hash_set(document->trees, real_path, APR_HASH_KEY_STRING, tree);
    return tree->root;
}

/* Returns an absent value when it has stopped the loader. */
static sz_json read_file(sz_document *document, const char *path)
{
    sz_loader *loader = document->loader;
    const char *real_path = real_path_of(path, loader->scratch_pool);

    APR_ARRAY_PUSH(document->files, const char *) =
        sz_texts_keep(loader->texts, real_path ? real_path : path);
    return sz_source_read(loader, document->origin, path, &document->size);
}

static sz_json apply_overlays(sz_document *document, sz_json json,
                              sz_names overlays)
{
    for (apr_size_t i = 0; i < overlays.count && json.type; i++) {
        sz_json overlay = read_file(document, overlays.items[i]);

        if (!overlay.type) {
            return overlay;
        }
        json = sz_overlay_apply(document->loader, document->origin, json,
                                sz_tree_make(document->loader->scratch_pool,
                                             overlays.items[i], overlay)
                                    ->root);
    }
    return json;
}

static void set_wider_directory(sz_document *document, const char *root)
{
    apr_pool_t *pool = document->loader->scratch_pool;

    /* The slash fails for what is no directory. */
    document->wider_directory =
        real_path_of(apr_pstrcat(pool, root, "/", NULL), pool);
    if (!document->wider_directory) {
        sz_loader_stop(document->loader, "%s: root=%s is not a directory",
                       document->origin, root);
    }
}

static sz_document *read_document(sz_loader *loader,
                                  const sz_document_source *source)
{
    apr_pool_t *pool = loader->scratch_pool;
    sz_document *document = make(loader, source->origin);
    sz_json original = read_file(document, source->file);
    sz_json json = apply_overlays(document, original, source->overlays);

    if (source->root) {
        set_wider_directory(document, source->root);
    }
    if (loader->error) {
        return NULL;
    }
    const char *real_path = APR_ARRAY_IDX(document->files, 0, const char *);

    if (source->overlays.count) {
        document->original =
            add_tree(document, source->file, real_path, original);
    }
    /* Last, so that references to the file lead here. */
    document->root = add_tree(document, source->file, real_path, json);
    document->directory = real_path_of(beside(source->file, ".", pool), pool);
    return document;
}

const char *sz_document_key(const sz_document_source *source, apr_pool_t *pool)
{
    const char *key = apr_pstrcat(pool, source->file, "\n", source->root, NULL);

    for (apr_size_t i = 0; i < source->overlays.count; i++) {
        key = apr_pstrcat(pool, key, "\n", source->overlays.items[i], NULL);
    }
    return key;
}

sz_document *sz_document_open(sz_loader *loader,
                              const sz_document_source *source)
{
    const char *key = sz_document_key(source, loader->scratch_pool);
    sz_document *document =
        apr_hash_get(loader->documents, key, APR_HASH_KEY_STRING);

    if (document) {
        document->origin = source->origin;
        document->most_steps += FREE_STEPS + document->size;
        return document;
    }
    document = read_document(loader, source);
    apr_hash_set(loader->documents, key, APR_HASH_KEY_STRING, document);
    return document;
}

sz_document *sz_document_of(sz_loader *loader, const char *origin, sz_str json)
{
    sz_document *document = make(loader, origin);

    document->root = add_tree(document, origin, origin, sz_json_trusted(json));
    return document;
}

static bool is_inside(const char *path, const char *directory)
{
    if (!directory) {
        return false;
    }
    apr_size_t len = strlen(directory);

    return strncmp(path, directory, len) == 0 && (len == 1 || path[len] == '/');
}

sz_node *sz_document_open_part(sz_document *document, const sz_tree *from,
                               const char *name, const char **cause)
{
    apr_pool_t *pool = document->loader->scratch_pool;
    const char *path = beside(from->path, name, pool);
    const char *real_path = real_path_of(path, pool);

    if (!real_path || !document->directory) {
        char reason[128];

        apr_strerror(real_path ? APR_ENOENT : apr_get_os_error(), reason,
                     sizeof(reason));
        *cause = apr_psprintf(pool, "names %s, which cannot be read (%s)", path,
                              reason);
        return NULL;
    }
    const sz_tree *tree =
        apr_hash_get(document->trees, real_path, APR_HASH_KEY_STRING);
    if (tree) {
        return tree->root;
    }
    if (!is_inside(real_path, document->directory)
        && !is_inside(real_path, document->wider_directory)) {
        *cause =
            apr_psprintf(pool,
                         "names %s, outside the document's directory %s (give "
                         "SezzleeOpenAPI root= with a directory above it)",
                         real_path, document->directory);
        return NULL;
    }
    if (document->loader->error) {
        return NULL;
    }
    sz_json json = read_file(document, real_path);
    return json.type ? add_tree(document, real_path, real_path, json) : NULL;
}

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
    for (apr_hash_index_t *file = apr_hash_first(NULL, document->trees); file;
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
