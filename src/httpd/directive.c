#include "httpd/directive.h"

#include "httpd/config.h"

const char *sz_container_args(const ap_directive_t *container, apr_pool_t *pool)
{
    const char *end = ap_strrchr_c(container->args, '>');

    return end ? apr_pstrmemdup(pool, container->args,
                                (apr_size_t)(end - container->args))
               : container->args;
}

const char *sz_directive_word(const ap_directive_t *directive, apr_pool_t *pool)
{
    const char *args = directive->args;

    return ap_getword_conf(pool, &args);
}

const char *sz_directive_line(const ap_directive_t *directive, apr_pool_t *pool)
{
    const char *args = directive->args;

    return apr_pstrcat(pool, sz_config_origin(directive, pool), ": ",
                       directive->directive, *args && *args != '>' ? " " : "",
                       args, NULL);
}

const void *sz_list_find_declared(const apr_array_header_t *list,
                                  const server_rec *server, const char *name)
{
    const sz_declared *inherited = NULL;

    for (int i = 0; i < list->nelts; i++) {
        const sz_declared *item = APR_ARRAY_IDX(list, i, sz_declared *);

        if (!item->name || strcmp(item->name, name) != 0) {
            continue;
        }
        if (item->server == server) {
            return item;
        }
        if (!item->server->is_virtual) {
            inherited = item;
        }
    }
    return inherited;
}
