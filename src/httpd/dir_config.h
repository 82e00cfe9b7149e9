/* The module's per-directory configuration. Immutable once its section has
 * been read. */
#ifndef SZ_DIR_CONFIG_H
#define SZ_DIR_CONFIG_H

#include "httpd/login_settings.h"

typedef struct {
    /* Listing's. Only that of a section's own configuration is ever read. */
    struct sz_section *section;
    const sz_login_settings *login;
} sz_dir_config;

/* For the module record. */
void *sz_dir_config_create(apr_pool_t *pool, char *path);
void *sz_dir_config_merge(apr_pool_t *pool, void *base, void *add);

#endif
