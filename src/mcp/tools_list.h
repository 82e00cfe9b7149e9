/* tools/list: the meta-tools, or the caller's operations a page at a time. One
 * thread at a time. */
#ifndef SZ_TOOLS_LIST_H
#define SZ_TOOLS_LIST_H

#include "mcp/listing.h"

/* Append the "tools" member, and "nextCursor" when there is more. Returns
 * false, having written nothing, for a cursor that was never issued. */
bool sz_tools_list_write(sz_buf *out, const sz_service *service,
                         const sz_lister *lister, sz_json cursor,
                         apr_pool_t *pool);

#endif
