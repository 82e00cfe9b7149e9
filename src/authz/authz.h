/* What the module record needs from src/authz: the per-directory
 * configuration, the directives and the hooks. */
#ifndef SZ_AUTHZ_AUTHZ_H
#define SZ_AUTHZ_AUTHZ_H

#include "httpd.h"
#include "http_config.h"

void *sz_authz_create_dir_config(apr_pool_t *pool, char *path);
void *sz_authz_merge_dir_config(apr_pool_t *pool, void *base, void *add);
void sz_authz_register_hooks(apr_pool_t *pool);

const char *sz_policy_section(cmd_parms *cmd, void *dir_config,
                              const char *args);
const char *sz_guard_declare(cmd_parms *cmd, void *dir_config,
                             const char *provider, const char *kind);

/* Initialisers of command_rec. */
#define SZ_AUTHZ_DIRECTIVES                                                    \
    AP_INIT_RAW_ARGS("<SezzleePolicy", sz_policy_section, NULL, RSRC_CONF,     \
                     "A name for the enclosed Require rules"),                 \
        AP_INIT_TAKE2("SezzleeGuard", sz_guard_declare, NULL, RSRC_CONF,       \
                      "An authorization provider and what it reads")

#endif
