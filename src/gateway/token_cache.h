/* Exchanged tokens, in memory that the children of one node share. They are
 * secrets, so they never go to the store. Safe from any thread of a child. */
#ifndef SZ_TOKEN_CACHE_H
#define SZ_TOKEN_CACHE_H

#include "httpd.h"

#include "base/digest.h"

/* For post_config. */
apr_status_t sz_token_cache_start(server_rec *server, apr_pool_t *pconf);

/* Sets *token, in r->pool. Or returns APR_NOTFOUND, and others who ask for the
 * key wait until this caller has called sz_token_cache_put(). Or returns
 * APR_TIMEUP, having waited until the deadline of `r`. */
apr_status_t sz_token_cache_get(request_rec *r, const sz_digest *key,
                                const char **token);

/* A `token` of NULL forgets the key. */
void sz_token_cache_put(request_rec *r, const sz_digest *key, const char *token,
                        apr_time_t expiry);

#endif
