/* What every step of building a catalog shares. Catalogs that are built with
 * one loader share their documents, schemas and texts. For start-up: one
 * thread. */
#ifndef SZ_LOADER_H
#define SZ_LOADER_H

#include "document/text.h"

typedef struct {
    apr_pool_t *pool;         /* the catalog's */
    apr_pool_t *scratch_pool; /* until the catalogs are built */
    sz_texts *texts;
    apr_hash_t *documents; /* by sz_document_key() */

    /* Of the catalog in hand. */
    apr_array_header_t *warnings; /* of const char * */
    apr_hash_t *warned;
    const char *error; /* the first thing that must stop start-up */
} sz_loader;

sz_loader *sz_loader_make(apr_pool_t *pool, apr_pool_t *scratch_pool);

/* Forget the warnings so far. */
void sz_loader_start_catalog(sz_loader *loader);

/* Messages may quote a document: both functions make one short line of them.
 * A warning is given once. */
void sz_loader_warn(sz_loader *loader, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

void sz_loader_stop(sz_loader *loader, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Takes back all but the first `count`, so that they can be given again. */
void sz_loader_keep_warnings(sz_loader *loader, int count);

#endif
