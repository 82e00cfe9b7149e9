/* Puts a document's scope into the Require line of a SezzleeSecurity. Safe from
 * any thread. */
#ifndef SZ_SCOPE_RULE_H
#define SZ_SCOPE_RULE_H

#include "apr_pools.h"

/* `rule` with `scope` for each %s. NULL for a scope that httpd would not read
 * as plain text there. */
const char *sz_scope_rule(const char *rule, const char *scope,
                          apr_pool_t *pool);

/* "scope" for the rule "oauth2_claim scope:%s", and the like; else NULL. A
 * token has its scopes in one string, separated by spaces (RFC 9068), while
 * both token modules compare a claim whole. */
const char *sz_scope_rule_list_claim(const char *rule, const char *provider);

#endif
