/* Reads the access rules and sets up listing, as httpd starts. One thread. */

#ifndef SZ_HOOKS_H
#define SZ_HOOKS_H

#include "apr_pools.h"

void sz_visibility_register_hooks(apr_pool_t *pool);

#endif
