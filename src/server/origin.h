/* Which web pages may talk to an endpoint. A browser names the page in Origin
 * on every POST, so refusing foreign origins stops both cross-site calls and
 * DNS rebinding. */
#ifndef SZ_SERVER_ORIGIN_H
#define SZ_SERVER_ORIGIN_H

#include "server/config.h"

/* `url` as a browser would send it in Origin; NULL when it is no origin. */
const char *sz_origin_normalize(const char *url, apr_pool_t *pool);

/* Returns OK, having added the CORS headers that `r` is due, or the status to
 * refuse it with. */
int sz_origin_check(request_rec *r, const sz_endpoint *endpoint);

#endif
