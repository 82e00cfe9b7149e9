/* Prints the name of each line of the configuration tree, as other modules
 * would meet it. */
#include <stdio.h>

#include "httpd.h"
#include "http_config.h"

static void print_lines(const ap_directive_t *first)
{
    for (const ap_directive_t *at = first; at; at = at->next) {
        puts(at->directive);
        print_lines(at->first_child);
    }
}

static int print_tree(apr_pool_t *pconf, apr_pool_t *plog, apr_pool_t *ptemp)
{
    (void)pconf;
    (void)plog;
    (void)ptemp;
    print_lines(ap_conftree);
    return OK;
}

static void register_hooks(apr_pool_t *pool)
{
    static const char *const after[] = {"mod_sezzlee.c", NULL};

    (void)pool;
    ap_hook_pre_config(print_tree, after, NULL, APR_HOOK_REALLY_LAST + 1);
}

AP_DECLARE_MODULE(tree) = {STANDARD20_MODULE_STUFF,
                           .register_hooks = register_hooks};
