/* read_result reads a part of a stored result. One thread at a time. */

#ifndef SZ_READ_RESULT_H
#define SZ_READ_RESULT_H

#include "mcp/meta_tool.h"

extern const sz_meta_tool_spec sz_read_result;

/* The caller's stored result, in `pool`; else NULL, with the error in `answer`.
 */
const sz_stored *sz_read_result_fetch(const sz_lister *lister, sz_str handle,
                                      sz_answer *answer, apr_pool_t *pool);

#endif
