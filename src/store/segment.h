/* Shared memory that outlasts restarts for as long as the store keeps its size.
 * For post_config: one thread. */
#ifndef SZ_SEGMENT_H
#define SZ_SEGMENT_H

#include "apr_pools.h"

/* `size` bytes of this name. They are zeroed anew when `capacity` is not that
 * of the last start. NULL, having logged why, on failure. */
void *sz_segment_open(const char *name, apr_size_t size, apr_size_t capacity);

#endif
