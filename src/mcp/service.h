/* What one endpoint offers. Shared by every thread. */
#ifndef SZ_SERVICE_H
#define SZ_SERVICE_H

#include "apr_hash.h"

#include "catalog/catalog.h"

#define SZ_VERSION "0.2.0"

/* A direct listing longer than this comes in pages. */
#define SZ_LISTING_PAGE_BYTES 1048576

/* The most that one tool takes of it. */
#define SZ_LISTED_TOOL_BYTES 262144

typedef enum {
    SZ_SCRIPTS_OFF,
    SZ_SCRIPTS_READONLY,
    SZ_SCRIPTS_ON
} sz_script_mode;

/* Immutable after sz_service_prepare(). */
typedef struct {
    const char *instructions;
    bool lists_directly;
    bool hides_unknown;
    sz_script_mode scripts;
    apr_uint32_t listing_ttl_ms; /* how long a direct listing stays good */
    apr_size_t budget;           /* the largest answer, in bytes */
    apr_size_t last_resort;      /* as in sz_result_limits */

    const sz_catalog *catalog;
    /* These two are NULL for a direct listing, which has no search. */
    const struct sz_index *index;
    const sz_str *cards;        /* by tool id: the members of each */
    apr_hash_t *by_listed_name; /* the tools that a direct listing renames */
    const char *warning;        /* for the operator, or NULL */
} sz_service;

/* Returns NULL, or why the catalog cannot be served with these settings. */
const char *sz_service_prepare(sz_service *service, const sz_catalog *catalog,
                               apr_pool_t *pool, apr_pool_t *scratch_pool);

/* In place of preparing it, for a service whose catalog, list mode and script
 * mode are those of `model`. */
void sz_service_share(sz_service *service, const sz_service *model);

/* A tool by its own name, or by that of a direct listing; else NULL. */
const sz_tool *sz_service_find(const sz_service *service, sz_str name);

#endif
