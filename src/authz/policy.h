/* <SezzleePolicy>, and the provider sezzlee-policy.
 * Written while the configuration is read, then safe from any thread. */
#ifndef SZ_POLICY_H
#define SZ_POLICY_H

#include "httpd.h"
#include "mod_auth.h"

#include "httpd/directive.h"

#define SZ_POLICY_PROVIDER "sezzlee-policy"

typedef struct {
    sz_declared as;
    ap_conf_vector_t *vector;
} sz_policy;

void sz_policy_register(apr_pool_t *pool);

/* Forget the previous configuration's policies. */
void sz_policy_reset(apr_pool_t *pconf);

/* The policy of `server`, else that of the main server, else NULL. */
const sz_policy *sz_policy_find(const server_rec *server, const char *name);

/* What the Require lines of `vector` alone answer, with the other settings of
 * `r` and its user. It logs no refusal. */
authz_status sz_authz_check(request_rec *r, ap_conf_vector_t *vector);

extern const command_rec sz_policy_directives[];

#endif
