#include "httpd/dir_config.h"

#include "apr_strings.h"

void *sz_dir_config_create(apr_pool_t *pool, char *path)
{
    (void)path;
    return apr_pcalloc(pool, sizeof(sz_dir_config));
}

void *sz_dir_config_merge(apr_pool_t *pool, void *base, void *add)
{
    const sz_dir_config *outer = base;

    if (!outer->login) {
        return add;
    }

    sz_dir_config *merged = apr_pmemdup(pool, add, sizeof(*merged));

    merged->login = sz_login_settings_merge(outer->login, merged->login, pool);
    return merged;
}
