/* invoke_tool and invoke_readonly call one operation, whatever the caller may
 * see. */

#ifndef SZ_INVOKE_TOOL_H
#define SZ_INVOKE_TOOL_H

#include "mcp/meta_tool.h"

extern const sz_meta_tool_spec sz_invoke_tool;
extern const sz_meta_tool_spec sz_invoke_readonly;

/* Run meta->call, and render its answer. */
void sz_invoke(sz_meta_call *meta);

/* Set the tool of meta->call from a JSON string. A refusal is left in
 * meta->answer. */
bool sz_invoke_choose(sz_meta_call *meta, sz_json name, bool only_reads);

#endif
