/* load_tool describes one operation that a caller may see. One thread at a
 * time. */

#ifndef SZ_LOAD_TOOL_H
#define SZ_LOAD_TOOL_H

#include "mcp/meta_tool.h"

extern const sz_meta_tool_spec sz_load_tool;

#endif
