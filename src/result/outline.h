/* The shape of a stored result, without its values. Safe from any thread. */
#ifndef SZ_OUTLINE_H
#define SZ_OUTLINE_H

#include "result/stored.h"

#define SZ_OUTLINE_MAX_ENTRIES 16
#define SZ_OUTLINE_MAX_DEPTH 3

/* An array of {path, kind, count, fields?} for the largest parts, whose entries
 * take at most `room` bytes. */
void sz_outline_write(sz_buf *out, const sz_stored *stored, apr_size_t room,
                      apr_pool_t *pool);

#endif
