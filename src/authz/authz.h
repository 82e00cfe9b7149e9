/* What the module record needs from src/authz: the per-directory
 * configuration, the directives and the hooks. */
#ifndef SZ_AUTHZ_AUTHZ_H
#define SZ_AUTHZ_AUTHZ_H

#include "httpd.h"
#include "http_config.h"

void *sz_authz_create_dir_config(apr_pool_t *pool, char *path);
void *sz_authz_merge_dir_config(apr_pool_t *pool, void *base, void *add);
void sz_authz_register_hooks(apr_pool_t *pool);

const char *sz_policy_define(cmd_parms *cmd, void *dir_config,
                             const char *args);
const char *sz_guard_declare(cmd_parms *cmd, void *dir_config,
                             const char *args);
const char *sz_guard_check_handler(cmd_parms *cmd, void *dir_config,
                                   const char *args);
const char *sz_section_note(cmd_parms *cmd, void *dir_config, const char *args);

/* The space keeps this name out of any configuration file. */
#define SZ_SECTION_MARK "sezzlee section mark"

/* Initialisers of command_rec. */
#define SZ_AUTHZ_DIRECTIVES                                                    \
    AP_INIT_RAW_ARGS("<SezzleePolicy", sz_policy_define, NULL, RSRC_CONF,      \
                     "A name for the enclosed Require rules"),                 \
        AP_INIT_RAW_ARGS("SezzleeGuard", sz_guard_declare, NULL, RSRC_CONF,    \
                         "An authorization provider and what it checks"),      \
        AP_INIT_RAW_ARGS("SezzleeHandlerGuard", sz_guard_check_handler, NULL,  \
                         RSRC_CONF | ACCESS_CONF | OR_AUTHCFG,                 \
                         "What the handler or backend of a route checks"),     \
        AP_INIT_RAW_ARGS(SZ_SECTION_MARK, sz_section_note, NULL,               \
                         RSRC_CONF | ACCESS_CONF | OR_ALL, "Internal")

#endif
