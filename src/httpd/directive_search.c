#include "httpd/directive_search.h"

const ap_directive_t *sz_directive_find(const ap_directive_t *first,
                                        sz_directive_test *test,
                                        apr_pool_t *pool)
{
    for (const ap_directive_t *at = first; at; at = at->next) {
        /* mod_lua leaves a line without arguments of an inline hook. */
        const ap_directive_t *found =
            at->args && test(at, pool)
                ? at
                : sz_directive_find(at->first_child, test, pool);

        if (found) {
            return found;
        }
    }
    return NULL;
}
