/* Undoes the compression of a backend that was not asked for any. Safe from any
 * thread. */
#ifndef SZ_INFLATE_H
#define SZ_INFLATE_H

#include "result/capture.h"

/* Decode a whole response in gzip or deflate, and drop its Content-Encoding.
 * It may turn out to be over the cap or cut short. Any other is left alone. */
void sz_inflate_response(sz_response *response, apr_size_t max_body,
                         apr_pool_t *pool);

#endif
