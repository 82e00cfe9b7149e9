/* Large results, kept in the store for the caller that they were issued to.
 * Safe from any thread. */
#ifndef SZ_STORED_RESULTS_H
#define SZ_STORED_RESULTS_H

#include "result/stored.h"
#include "httpd/config.h"

/* Returns the handle, or NULL when the store failed. */
const char *sz_stored_results_keep(request_rec *r, const sz_endpoint *endpoint,
                                   const sz_stored *stored);

/* NULL for a handle that is unknown, expired, evicted or another caller's. */
const sz_stored *sz_stored_results_fetch(request_rec *r,
                                         const sz_endpoint *endpoint,
                                         sz_str handle, apr_pool_t *pool);

#endif
