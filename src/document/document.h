/* An OpenAPI document: its files, and the references between them. It lives in
 * its loader's scratch pool. For start-up: one thread. */
#ifndef SZ_DOCUMENT_H
#define SZ_DOCUMENT_H

#include "document/loader.h"
#include "document/node.h"

/* Of $ref and allOf, one after another. */
#define SZ_LONGEST_CHAIN 64

/* A SezzleeOpenAPI line. */
#define SZ_EXTENSION "x-sezzlee"
#define SZ_MISPLACED_EXTENSION                                                 \
    "%s means nothing; write it within the operation's " SZ_EXTENSION

typedef struct {
    const char *origin; /* its "file:line" */
    const char *file;
    const char *base_path; /* NULL takes the document's own */
    const char *name;      /* of the API, or NULL */
    const char *root;  /* a directory that references may lead to, or NULL */
    sz_names overlays; /* files, in order */
    bool is_candidate; /* to replace the one in use, so it must give tools */
} sz_document_source;

typedef struct {
    sz_loader *loader;
    const char *origin; /* of its directive */
    sz_node *root;
    sz_node *original; /* the root before any overlay; NULL with none */
    /* No reference leads outside these two. The second may be NULL. */
    const char *directory;
    const char *wider_directory;
    apr_hash_t *trees;         /* real path -> sz_tree */
    apr_array_header_t *files; /* real paths, with overlays; in the catalog */
    apr_size_t size;           /* of those */
    sz_buf *staging;           /* for whoever writes a value out to keep it */
    struct sz_converter *converter; /* of its schemas; made on demand */
    apr_uint64_t steps;
    apr_uint64_t most_steps;
} sz_document;

/* Equal for sources that give the same document. */
const char *sz_document_key(const sz_document_source *source, apr_pool_t *pool);

/* A loader reads each only once. NULL when it has stopped the loader. */
sz_document *sz_document_open(sz_loader *loader,
                              const sz_document_source *source);

/* The top of the file that `name` means in `from`. Else NULL, and maybe a
 * `cause` that completes "the $ref ...". */
sz_node *sz_document_open_part(sz_document *document, const sz_tree *from,
                               const char *name, const char **cause);

/* A document of valid JSON that refers to no file. */
sz_document *sz_document_of(sz_loader *loader, const char *origin, sz_str json);

/* Where `ref`, the value of a $ref member, leads. Else NULL, and a `fault`
 * that names its place. */
sz_node *sz_document_resolve(sz_document *document, sz_node *ref,
                             const char **fault);

/* `node`, or the end of the references that start there. NULL stays NULL; a
 * bad reference gives NULL and a `fault`. */
sz_node *sz_document_follow(sz_document *document, sz_node *node,
                            const char **fault);

/* References let a small document describe a huge catalog, so work is counted:
 * reading by its trees, and the rest here. Past a limit that grows with the
 * document's size, this stops the loader. */
void sz_document_spend(sz_document *document, apr_size_t steps);

/* A node's text without the space around it; NULL when there is none. */
sz_text *sz_document_text(sz_document *document, const sz_node *node);

/* Warn of each key that was written twice in a part that was read. */
void sz_document_warn_of_duplicates(const sz_document *document);

#endif
