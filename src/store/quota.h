/* Whose the stored values of this node are, so that a caller makes room only at
 * their own cost. Safe from any thread that holds SZ_LOCK_STORE. */
#ifndef SZ_QUOTA_H
#define SZ_QUOTA_H

#include "apr_tables.h"

#include "store/store.h"

/* The unit in which a store of `capacity` bytes is counted. */
apr_size_t sz_quota_block_bytes(apr_size_t capacity);

/* For post_config. */
apr_status_t sz_quota_start(sz_store_room room);

/* Enter a value of `len` bytes. Returns the keys (sz_digest) of its owner's
 * older values that must be removed for it, or NULL when it has no room. */
const apr_array_header_t *sz_quota_admit(const sz_store_owner *owner,
                                         const sz_digest *key, apr_size_t len,
                                         apr_pool_t *pool);

/* Strike out a value that could not be stored after all. */
void sz_quota_cancel(const sz_digest *key);

#endif
