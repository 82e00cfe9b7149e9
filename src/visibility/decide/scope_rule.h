/* Puts a document's scope into the Require line of a SezzleeSecurity. Safe from
 * any thread. */
#ifndef SZ_SCOPE_RULE_H
#define SZ_SCOPE_RULE_H

#include "apr_pools.h"

/* `rule` with `scope` for each %s. NULL for a scope that httpd would not read
 * as plain text there. */
const char *sz_scope_rule(const char *rule, const char *scope,
                          apr_pool_t *pool);

#endif
