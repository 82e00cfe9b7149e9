/* Gives each endpoint its catalog and service. Endpoints with the same lines
 * share them. For check_config: one thread. */
#ifndef SZ_CATALOGS_H
#define SZ_CATALOGS_H

#include <stdbool.h>

#include "apr_pools.h"

/* Returns false, having logged why, if httpd must not start. */
bool sz_catalogs_prepare(apr_pool_t *pconf);

#endif
