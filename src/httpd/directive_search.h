/* Looks through httpd's configuration tree. Safe from any thread. */
#ifndef SZ_DIRECTIVE_SEARCH_H
#define SZ_DIRECTIVE_SEARCH_H

#include "httpd/directive.h"

typedef bool sz_directive_test(const ap_directive_t *line, apr_pool_t *pool);

/* The first line at any depth, from `first` on, that passes; else NULL. */
const ap_directive_t *sz_directive_find(const ap_directive_t *first,
                                        sz_directive_test *test,
                                        apr_pool_t *pool);

#endif
