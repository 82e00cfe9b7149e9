/* mod_oauth2 3.3, with liboauth2 1.4.5, keys its cache by the token alone. Once
 * a token has passed one verifier, it passes every other that shares the cache,
 * and each search or call shows the token to more than one route. Safe from any
 * thread, once check_config has run. */
#ifndef SZ_OAUTH2_CACHE_H
#define SZ_OAUTH2_CACHE_H

#include <stdbool.h>

#include "httpd.h"
#include "http_config.h"

void sz_oauth2_cache_register_hooks(void);

/* In check_config. Returns NULL, or why the configuration is unsafe. */
const char *sz_oauth2_cache_check(apr_pool_t *pconf);

/* The same for the lines of a .htaccess file, from any thread. Logs why not. */
bool sz_oauth2_cache_admits(const ap_directive_t *first,
                            const server_rec *server, apr_pool_t *pool);

#endif
