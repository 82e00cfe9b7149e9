/* A tool as JSON for an agent. Safe from any thread. Each function leaves its
 * object open, so that the caller can add what depends on who is asking. */
#ifndef SZ_DESCRIBE_H
#define SZ_DESCRIBE_H

#include "base/buf.h"
#include "openapi/tool.h"

/* {name, description, parameters, deprecated? */
void sz_describe_card(sz_buf *out, const sz_tool *tool);

/* {name, description, inputSchema, outputSchema?, annotations, version,
 * deprecated? in at most `budget` bytes. */
void sz_describe_definition(sz_buf *out, const sz_tool *tool, apr_size_t budget,
                            apr_pool_t *scratch_pool);

/* {name, description, inputSchema, annotations as an MCP tools/list entry
 * that every common client accepts, in at most `budget` bytes. */
void sz_describe_mcp_tool(sz_buf *out, const sz_tool *tool, apr_size_t budget,
                          apr_pool_t *scratch_pool);

/* The definition's `version`, which does not depend on the budget. */
const char *sz_describe_version(const sz_tool *tool);

#endif
