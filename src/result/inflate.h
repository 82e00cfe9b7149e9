/* Undoes the compression of a backend that was not asked for any. Safe from any
 * thread. */
#ifndef SZ_INFLATE_H
#define SZ_INFLATE_H

#include "result/capture.h"

typedef struct {
    apr_size_t max_body;
    sz_capture_gate *may_hold; /* may be NULL */
    void *baton;
} sz_body_bounds;

static inline bool sz_body_may_grow(const sz_body_bounds *bounds,
                                    apr_uint64_t more)
{
    return !bounds->may_hold
           || bounds->may_hold(bounds->baton, (apr_size_t)more);
}

/* Decode a whole or partial response in gzip or deflate, and drop its
 * Content-Encoding. It may turn out to be out of bounds or cut short. Any other
 * is left alone. */
void sz_inflate_response(sz_response *response, const sz_body_bounds *bounds,
                         apr_pool_t *pool);

#endif
