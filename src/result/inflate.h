/* Undoes the compression of a backend that was not asked for any. Safe from any
 * thread. */
#ifndef SZ_INFLATE_H
#define SZ_INFLATE_H

#include "base/buf.h"
#include "result/capture.h"

typedef struct {
    apr_size_t max_body;
    sz_capture_gate *may_hold; /* may be NULL */
    void *baton;
} sz_body_bounds;

/* Reserve `more` bytes, within max_body. Returns false when the gate or the
 * system refuses them. */
static inline bool sz_body_make_room(const sz_body_bounds *bounds, sz_buf *body,
                                     apr_size_t more)
{
    /* Growing holds two copies for a moment, so the last step is taken early.
     */
    bool is_last_step = more > body->capacity - body->len
                        && body->capacity > bounds->max_body / 4
                        && body->len > 0;

    return (!bounds->may_hold || bounds->may_hold(bounds->baton, more))
           && sz_buf_try_reserve(
               body, is_last_step ? bounds->max_body - body->len : more);
}

/* Decode a whole or partial response in gzip or deflate, and drop its
 * Content-Encoding. It may turn out to be out of bounds or cut short. Any other
 * is left alone. */
void sz_inflate_response(sz_response *response, const sz_body_bounds *bounds,
                         apr_pool_t *pool);

#endif
