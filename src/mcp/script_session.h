/* One script, from its code to its answer. Its runner only asks: each call is
 * made here, by the code of invoke_tool. One thread at a time. */

#ifndef SZ_SCRIPT_SESSION_H
#define SZ_SCRIPT_SESSION_H

#include "mcp/meta_tool.h"

#define SZ_SCRIPT_MAX_CODE_BYTES 65536
#define SZ_SCRIPT_MAX_CALLS 100 /* with those of stored() */
#define SZ_SCRIPT_MAX_INPUT_MB 64

void sz_script_session_run(sz_meta_call *meta, sz_str code);

#endif
