/* OAuth discovery: RFC 9728 metadata, and the challenge that points to it.
 * Tokens are checked by other modules. */
#ifndef SZ_SERVER_OAUTH_H
#define SZ_SERVER_OAUTH_H

#include "server/config.h"

#define SZ_OAUTH_METADATA_PATH "/.well-known/oauth-protected-resource"

void sz_oauth_register_hooks(void);

/* For SezzleeResource and SezzleeScopes, once they have stored their words:
 * NULL, or what is wrong with them. */
const char *sz_oauth_check(const sz_endpoint *endpoint, apr_pool_t *pool);

/* Where the path begins in a resource URL that passed the check. */
const char *sz_oauth_resource_path(const char *resource);

#endif
