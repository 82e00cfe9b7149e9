/* read_result reads a part of a stored result. */

#ifndef SZ_READ_RESULT_H
#define SZ_READ_RESULT_H

#include "mcp/meta_tool.h"

extern const sz_meta_tool_spec sz_read_result;

#endif
