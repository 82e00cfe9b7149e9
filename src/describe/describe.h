/* A tool in full, for an agent. Safe from any thread. Each function adds
 * members, of at most `budget` bytes, to an object that its caller has open. */
#ifndef SZ_DESCRIBE_H
#define SZ_DESCRIBE_H

#include "describe/card.h"

/* name, description, inputSchema, returns?, annotations, version,
 * deprecated? */
void sz_put_definition(sz_buf *out, const sz_tool *tool, apr_size_t budget,
                       apr_pool_t *scratch_pool);

/* The same with outputSchema in place of returns, and with nothing cut that
 * fits the budget. */
void sz_put_full_definition(sz_buf *out, const sz_tool *tool, apr_size_t budget,
                            apr_pool_t *scratch_pool);

/* name, description, inputSchema and annotations, as an entry of tools/list
 * that every common client accepts. */
void sz_put_mcp_tool(sz_buf *out, const sz_tool *tool, apr_size_t budget,
                     apr_pool_t *scratch_pool);

/* The name in that entry: the tool's own, unless it leaves no room for the
 * prefix that clients add. */
const char *sz_describe_listed_name(const sz_tool *tool, apr_pool_t *pool);

/* The definition's `version`, which does not depend on the budget. */
const char *sz_describe_version(const sz_tool *tool);

#endif
