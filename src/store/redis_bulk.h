/* Large values on a hiredis connection. hiredis would make two or three copies
 * of one with malloc, which keeps their pages for good, so they go past it. One
 * thread at a time on a connection. */
#ifndef SZ_REDIS_BULK_H
#define SZ_REDIS_BULK_H

#include <hiredis/hiredis.h>

#include "base/buf.h"

/* After a failure of any of these, errno tells why, and the connection is of no
 * further use. */

/* Send a command whose last argument is `prefix` and then `bytes`. */
bool sz_redis_bulk_send(redisContext *connection, sz_names words,
                        const char *prefix, sz_str bytes, apr_pool_t *pool);

/* Wait for a reply. If it is a string, take its head and set `len`, which is -1
 * for nil. Any other is left for redisGetReply(). */
bool sz_redis_bulk_open(redisContext *connection, bool *is_string,
                        apr_int64_t *len);

/* Append that string to `out`. */
bool sz_redis_bulk_read(redisContext *connection, sz_buf *out, apr_size_t len);

#endif
