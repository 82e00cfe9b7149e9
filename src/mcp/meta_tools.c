#include "mcp/meta_tools.h"

#include "mcp/invoke_tool.h"
#include "mcp/load_tool.h"
#include "mcp/read_result.h"
#include "mcp/run_script.h"
#include "mcp/search_tools.h"

const sz_meta_tool_spec *const sz_meta_tools[SZ_META_TOOL_COUNT] = {
    [SZ_SEARCH_TOOLS] = &sz_search_tools,
    [SZ_LOAD_TOOL] = &sz_load_tool,
    [SZ_INVOKE_TOOL] = &sz_invoke_tool,
    [SZ_INVOKE_READONLY] = &sz_invoke_readonly,
    [SZ_READ_RESULT] = &sz_read_result,
    [SZ_RUN_SCRIPT] = &sz_run_script,
    [SZ_RUN_READING_SCRIPT] = &sz_run_reading_script,
};
