/* An OpenAPI document: its files, and the references between them. It lives in
 * its loader's scratch pool. For start-up: one thread. */
#ifndef SZ_DOCUMENT_H
#define SZ_DOCUMENT_H

#include "document/loader.h"
#include "document/node.h"

/* Of $ref and allOf, one after another. */
#define SZ_LONGEST_CHAIN 64

typedef struct {
    sz_loader *loader;
    const char *origin; /* of its directive */
    sz_node *root;
    const char *directory; /* no file outside it is read */
    apr_hash_t *files;     /* real path -> sz_tree */
    apr_size_t size;       /* of its files */
    sz_buf *staging;       /* for whoever writes a value out to keep it */
    apr_uint64_t steps;
    apr_uint64_t most_steps;
} sz_document;

/* Returns NULL when it has stopped the loader. */
sz_document *sz_document_open(sz_loader *loader, const char *origin,
                              const char *path);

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
