/* Which web pages may talk to an endpoint. A browser names the page in Origin
 * on every POST, so refusing foreign origins stops both cross-site calls and
 * DNS rebinding. */
#ifndef SZ_ORIGIN_H
#define SZ_ORIGIN_H

#include "httpd/config.h"

/* Returns OK, having added the CORS headers that `r` is due, or the status to
 * refuse it with. */
int sz_origin_check(request_rec *r, const sz_endpoint *endpoint);

extern const command_rec sz_origin_directives[];

#endif
