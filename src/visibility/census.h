/* Tells the operator how many tools no caller is ever plainly allowed. For
 * start-up: one thread. */
#ifndef SZ_CENSUS_H
#define SZ_CENSUS_H

#include "apr_pools.h"

/* In post_config. It does nothing on a restart, while clients are waiting. */
void sz_census_take(apr_pool_t *scratch_pool);

#endif
