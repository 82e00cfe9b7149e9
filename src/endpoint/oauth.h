/* OAuth discovery: RFC 9728 metadata, and the challenge that points to it.
 * Tokens are checked by other modules. */
#ifndef SZ_OAUTH_H
#define SZ_OAUTH_H

#include "httpd/config.h"

#define SZ_OAUTH_METADATA_PATH "/.well-known/oauth-protected-resource"

void sz_oauth_register_hooks(void);

/* Where the path begins in a resource URL that passed the check. */
const char *sz_oauth_resource_path(const char *resource);

extern const command_rec sz_oauth_directives[];

#endif
