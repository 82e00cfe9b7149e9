/* What an endpoint does around each call. Immutable once check_config has run.
 */
#ifndef SZ_SETTINGS_H
#define SZ_SETTINGS_H

#include "httpd/config.h"

/* Each member is NULL unless its directive stands in the endpoint. */
typedef struct sz_gateway {
    apr_array_header_t *credentials;   /* of sz_credential_rule * */
    apr_array_header_t *confirmations; /* of sz_selector * */
    const bool *needs_confirmation;    /* by the id of a tool */
    struct sz_audit *audit;
} sz_gateway;

/* For a directive. An endpoint has none until one asks for it. */
static inline sz_gateway *sz_gateway_open(sz_endpoint *endpoint,
                                          apr_pool_t *pool)
{
    if (!endpoint->gateway) {
        endpoint->gateway = apr_pcalloc(pool, sizeof(sz_gateway));
    }
    return endpoint->gateway;
}

#endif
