/* Large values in shared memory. shmcb is a ring, which can make room only by
 * dropping whatever is oldest; here the room of a removed value is free at
 * once, and nothing else is ever dropped. Safe from any thread. */
#ifndef SZ_BLOCKS_H
#define SZ_BLOCKS_H

#include "store/store.h"

/* For post_config. */
apr_status_t sz_blocks_start(apr_size_t capacity);

/* These are those of sz_store_kind: put and remove need SZ_LOCK_STORE. */
apr_status_t sz_blocks_put(request_rec *r, const sz_digest *key,
                           const sz_store_value *value);
apr_status_t sz_blocks_get(request_rec *r, const sz_digest *key,
                           sz_store_value *value, apr_pool_t *pool);
void sz_blocks_remove(request_rec *r, const sz_digest *key);

#endif
