/* The parameters that are never arguments, because they say who is calling or
 * how the request travels. For start-up: one thread. */
#ifndef SZ_CATALOG_IDENTITY_H
#define SZ_CATALOG_IDENTITY_H

#include "catalog/operation.h"

/* The places that the document's security schemes name. */
apr_hash_t *sz_identity_slots(sz_document *document);

/* `in` and `name` are those of a parameter. */
int sz_identity_owns(const sz_api *api, const char *in, const char *name,
                     apr_pool_t *pool);

#endif
