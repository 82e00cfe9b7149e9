/* run_script, as SezzleeScript on and SezzleeScript readonly offer it. */

#ifndef SZ_RUN_SCRIPT_H
#define SZ_RUN_SCRIPT_H

#include "mcp/meta_tool.h"

extern const sz_meta_tool_spec sz_run_script;
extern const sz_meta_tool_spec sz_run_reading_script;

#endif
