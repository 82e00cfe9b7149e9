/* tools/list: the meta-tools, or the caller's operations a page at a time. */
#ifndef SZ_MCP_TOOLS_LIST_H
#define SZ_MCP_TOOLS_LIST_H

#include "mcp/listing.h"

/* Whether this endpoint lists `meta_tool` and takes calls to it. */
int sz_tools_list_offers(const sz_service *service, const sz_lister *lister,
                         sz_meta_tool meta_tool);

/* Append the "tools" member, and "nextCursor" when there is more. Returns 0,
 * having written nothing, for a cursor that was never issued. */
int sz_tools_list_write(sz_buf *out, const sz_service *service,
                        const sz_lister *lister, sz_json cursor,
                        apr_pool_t *pool);

#endif
