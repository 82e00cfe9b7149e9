/* Memory and locks that all children share. Both are made in post_config and
 * outlast restarts, so that a child that is finishing its last call works on
 * the same state as its successors. */
#ifndef SZ_SHARED_H
#define SZ_SHARED_H

#include <stdbool.h>

#include "httpd.h"

typedef enum {
    SZ_LOCK_STORE,
    SZ_LOCK_RATE_LIMIT,
    SZ_LOCK_TOKENS,
    SZ_LOCK_AUDIT,
    SZ_LOCK_COUNT
} sz_lock;

void sz_shared_register_hooks(void);

/* Whether this post_config pass is the rehearsal that httpd throws away. */
bool sz_shared_is_rehearsal(void);

/* The parent's own zeroed memory of this name, the same after each restart. */
void *sz_shared_retain(const char *name, apr_size_t size);

/* Zeroed memory that lives as long as `pool`, and whose pages cost nothing
 * until they are touched. NULL, having logged why, on failure. */
void *sz_shared_map(apr_size_t size, apr_pool_t *pool);

/* The same, but made once for each name. */
void *sz_shared_map_retained(const char *name, apr_size_t size);

/* Whether the child that left its id in shared memory is gone. */
bool sz_shared_has_died(pid_t child);

apr_status_t sz_shared_make_lock(sz_lock lock, server_rec *server);

/* Returns false, having logged why, on failure. */
bool sz_shared_lock(sz_lock lock, const request_rec *r);
void sz_shared_unlock(sz_lock lock);

#endif
