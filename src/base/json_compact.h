/* JSON without its indentation. Safe from any thread. */
#ifndef SZ_JSON_COMPACT_H
#define SZ_JSON_COMPACT_H

#include "base/str.h"

/* Valid JSON on one line, with the bytes of each value unchanged. Text that is
 * on one line already is borrowed. */
sz_str sz_json_compact(sz_str json, apr_pool_t *pool);

#endif
