/* search_tools finds the operations that a caller may see. One thread at a
 * time. */

#ifndef SZ_SEARCH_TOOLS_H
#define SZ_SEARCH_TOOLS_H

#include "mcp/meta_tool.h"

extern const sz_meta_tool_spec sz_search_tools;

/* The JSON that it answers to `query`. */
sz_str sz_search_tools_ask(const sz_service *service, const sz_lister *lister,
                           const char *query, apr_pool_t *pool);

#endif
