/* invoke_tool calls one operation, whatever the caller may see. */

#ifndef SZ_INVOKE_TOOL_H
#define SZ_INVOKE_TOOL_H

#include "mcp/meta_tool.h"

extern const sz_meta_tool_spec sz_invoke_tool;

/* Run meta->call, and render its answer. */
void sz_invoke(sz_meta_call *meta);

#endif
