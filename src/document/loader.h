/* What every step of building one catalog shares. For start-up: one thread. */
#ifndef SZ_LOADER_H
#define SZ_LOADER_H

#include "document/text.h"

typedef struct {
    apr_pool_t *pool;         /* the catalog's */
    apr_pool_t *scratch_pool; /* until the catalog is built */
    sz_texts *texts;
    apr_array_header_t *warnings; /* of const char * */
    apr_hash_t *warned;
    apr_array_header_t *files; /* of const char *: each that was read */
    const char *error;         /* the first thing that must stop start-up */
} sz_loader;

sz_loader *sz_loader_make(apr_pool_t *pool, apr_pool_t *scratch_pool);

/* Messages may quote a document: both functions make one short line of them.
 * A warning is given once. */
void sz_loader_warn(sz_loader *loader, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

void sz_loader_stop(sz_loader *loader, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif
