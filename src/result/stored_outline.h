/* The shape of a stored result, and a first taste of it. Safe from any thread.
 */
#ifndef SZ_STORED_OUTLINE_H
#define SZ_STORED_OUTLINE_H

#include "result/stored.h"

#define SZ_OUTLINE_MAX_ENTRIES 16
#define SZ_OUTLINE_MAX_DEPTH 3

/* Add "outline", an array of {path, kind, count, fields?} for the largest
 * parts, and "first": the first item of the largest array, or the first line of
 * a text, unless it is long. Their values take at most `room` bytes. */
void sz_stored_outline_put(sz_buf *out, const sz_stored *stored,
                           apr_size_t room, apr_pool_t *pool);

#endif
