/* What one endpoint offers, and what it needs from the server around it. */
#ifndef SZ_MCP_SERVICE_H
#define SZ_MCP_SERVICE_H

#include "apr_time.h"

#include "call/result.h"
#include "search/search.h"

#define SZ_VERSION "0.1.0"

typedef enum {
    SZ_SEARCH_TOOLS,
    SZ_LOAD_TOOL,
    SZ_INVOKE_TOOL,
    SZ_READ_RESULT,
    SZ_META_TOOL_COUNT
} sz_meta_tool;

const char *sz_meta_tool_name(sz_meta_tool meta_tool);

/* Immutable after sz_service_prepare(). */
typedef struct {
    const char *instructions;
    int lists_directly;
    int hides_unknown;
    apr_size_t budget; /* the largest answer, in bytes */

    const sz_catalog *catalog;
    const sz_index *index;
    const sz_str *cards; /* by tool id, already escaped for a text block */
} sz_service;

/* Returns NULL, or why the catalog cannot be served with these settings. */
const char *sz_service_prepare(sz_service *service, const sz_catalog *catalog,
                               apr_pool_t *pool, apr_pool_t *scratch_pool);

#endif
