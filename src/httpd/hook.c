#include "httpd/hook.h"

#include "http_log.h"
#include "http_request.h"
#include "httpd/config.h"

/* The links of all hooks that take a request have one layout. */
static const ap_LINK_access_checker_t *link_of(const apr_array_header_t *hooks,
                                               const char *module_name)
{
    for (int i = 0; hooks && i < hooks->nelts; i++) {
        const ap_LINK_access_checker_t *link =
            &APR_ARRAY_IDX(hooks, i, ap_LINK_access_checker_t);

        if (strcmp(link->szName, module_name) == 0) {
            return link;
        }
    }
    return NULL;
}

sz_request_hook *sz_hook_of(const apr_array_header_t *hooks,
                            const char *module_name)
{
    const ap_LINK_access_checker_t *link = link_of(hooks, module_name);

    return link ? link->pFunc : NULL;
}

bool sz_hook_precedes(const apr_array_header_t *hooks, const char *one,
                      const char *other)
{
    const ap_LINK_access_checker_t *first = link_of(hooks, one);
    const ap_LINK_access_checker_t *second = link_of(hooks, other);

    return first && second && first < second;
}

void sz_avoid_login_cache(request_rec *r)
{
    const module *cache = ap_find_linked_module("mod_authn_socache.c");
    /* Only a section can turn it on. */
    void *off =
        cache ? ap_get_module_config(r->server->lookup_defaults, cache) : NULL;

    if (cache && ap_get_module_config(r->per_dir_config, cache) != off) {
        /* The merge makes a copy. */
        r->per_dir_config = ap_merge_per_dir_configs(
            r->pool, r->per_dir_config, ap_create_per_dir_config(r->pool));
        ap_set_module_config(r->per_dir_config, cache, off);
    }
}

const struct ap_logconf *sz_silent_log(void)
{
    /* No lower: liboauth2 indexes an array by the level. */
    static const struct ap_logconf silent = {NULL, APLOG_EMERG};

    return &silent;
}

void sz_hooks_add(void (*register_hooks)(void), apr_pool_t *pconf)
{
    const char *key =
        apr_psprintf(pconf, "sezzlee-hooks-%pp", (void *)register_hooks);
    const char *previous = apr_hook_debug_current;
    void *is_done;

    apr_pool_userdata_get(&is_done, key, pconf);
    if (is_done) {
        return;
    }
    apr_pool_userdata_setn(key, key, NULL, pconf);

    /* Hooks are ordered, and found, by the name of their module. */
    apr_hook_debug_current = sezzlee_module.name;
    register_hooks();
    apr_hook_debug_current = previous;
}
