/* The table of meta-tools, in the order of tools/list. */

#ifndef SZ_META_TOOLS_H
#define SZ_META_TOOLS_H

#include "mcp/meta_tool.h"

typedef enum {
    SZ_SEARCH_TOOLS,
    SZ_LOAD_TOOL,
    SZ_INVOKE_TOOL,
    SZ_READ_RESULT,
    SZ_META_TOOL_COUNT
} sz_meta_tool;

extern const sz_meta_tool_spec *const sz_meta_tools[SZ_META_TOOL_COUNT];

#endif
