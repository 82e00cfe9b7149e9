/* The caller of an endpoint or a status page, as a call presents them. */
#ifndef SZ_CALLER_H
#define SZ_CALLER_H

#include "httpd.h"
#include "ap_expr.h"

#include "compose/compose.h"

/* A fill as a catalog has it. Endpoints share a catalog, and each has its own
 * expression in the same rule. */
typedef struct {
    int rule;                         /* an index in the endpoint's plan */
    const ap_expr_info_t *expression; /* of the first such endpoint */
} sz_fill;

void sz_caller_register_hooks(void);

/* The caller's headers as they arrived, before any module changed them, and
 * the values of filled arguments. Lives in r->pool; one per request. Never NULL
 * for a client's POST, or for a request that named one of this module's
 * locations. */
const sz_caller *sz_caller_of(request_rec *r);

/* Give `headers` the Host that leads to the virtual host of `r`, if that was
 * chosen by name. */
void sz_caller_name_host(apr_table_t *headers, const request_rec *r,
                         apr_pool_t *pool);

#endif
