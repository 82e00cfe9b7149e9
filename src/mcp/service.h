/* What one endpoint offers. Shared by every thread. */
#ifndef SZ_SERVICE_H
#define SZ_SERVICE_H

#include "catalog/catalog.h"

#define SZ_VERSION "0.1.0"

typedef struct {
    sz_str escaped; /* ready for a text block, with its object left open */
    apr_size_t len; /* before escaping */
} sz_card;

/* Immutable after sz_service_prepare(). */
typedef struct {
    const char *instructions;
    bool lists_directly;
    bool hides_unknown;
    apr_uint32_t listing_ttl_ms; /* how long a direct listing stays good */
    apr_size_t budget;           /* the largest answer, in bytes */

    const sz_catalog *catalog;
    const struct sz_index *index;
    const sz_card *cards; /* by tool id */
} sz_service;

/* Returns NULL, or why the catalog cannot be served with these settings. */
const char *sz_service_prepare(sz_service *service, const sz_catalog *catalog,
                               apr_pool_t *pool, apr_pool_t *scratch_pool);

#endif
