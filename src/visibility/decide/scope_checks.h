/* The scopes and roles that documents list for their operations, as Require
 * rules: SezzleeSecurity. Written while the configuration is read, then safe
 * from any thread. */
#ifndef SZ_SCOPE_CHECKS_H
#define SZ_SCOPE_CHECKS_H

#include "httpd/config.h"
#include "visibility/sections/require_tree.h"

/* Of a SezzleeSecurity line with from=, for one API. */
struct sz_scope_source {
    const char *line; /* "file:line: SezzleeSecurity ..." */
    const char *path;
    const char *pointer;
    const char *api; /* its name, or NULL */
};

/* What one endpoint's tools must meet. */
typedef struct {
    const sz_require_tree *const *rules_of; /* by tool id; NULL for no scopes */
    /* What the rules read of a caller, beside the login. */
    bool reads_credentials;
    bool reads_whole_caller;
    bool reads_method;
} sz_scope_rules;

/* Forget the previous configuration's lines. */
void sz_scopes_reset(apr_pool_t *pconf);

/* The directive. */
const char *sz_scopes_declare(sz_endpoint *endpoint, cmd_parms *cmd,
                              char *const words[]);

/* In check_config, once the catalogs are built and the policies are read. */
void sz_scopes_read(apr_pool_t *pconf, apr_pool_t *ptemp);

/* Name the lines that are missing, and those that name no scheme. */
void sz_scopes_log_advice(int log_flags);

/* NULL when no tool lists a scope. */
const sz_scope_rules *sz_scopes_rules_of(const sz_endpoint *endpoint);

#endif
