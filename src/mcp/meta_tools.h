/* The table of meta-tools, in the order of tools/list. */

#ifndef SZ_META_TOOLS_H
#define SZ_META_TOOLS_H

#include "mcp/meta_tool.h"

extern const sz_meta_tool_spec *const sz_meta_tools[SZ_META_TOOL_COUNT];

#endif
