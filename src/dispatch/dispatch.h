/* Runs a request through httpd's whole pipeline, as the initial request of an
 * in-process secondary connection, on the calling thread. */
#ifndef SZ_DISPATCH_H
#define SZ_DISPATCH_H

#include "httpd.h"

#include "result/capture.h"
#include "compose/compose.h"

/* Request notes, for LogFormat. */
#define SZ_TOOL_NOTE "sezzlee-tool"
#define SZ_PROBE_NOTE "sezzlee-probe"
#define SZ_FETCH_NOTE "sezzlee-fetch"

typedef struct {
    const sz_request *request; /* with no tool, it is a local fetch */
    apr_size_t max_body;
    /* Not NULL for a probe: the prober's own state. It travels with the
     * connection, where no outside request can put it. */
    void *probe;
    /* Unless NULL: set by another thread when nobody waits for the response
     * any more. The call then ends as if its client had hung up. */
    volatile apr_uint32_t *abandoned;
} sz_delivery;

void sz_dispatch_register_hooks(void);

/* Send `call` for the caller of `r`. The response lives in `pool`, which is
 * the only pool that the call allocates from. */
const sz_response *sz_dispatch(request_rec *r, const sz_delivery *call,
                               apr_pool_t *pool);

/* What stands for a response that never came. */
sz_response *sz_dispatch_no_response(sz_response_state state, apr_pool_t *pool);

/* The call that `c` carries; NULL for any other connection, that of a local
 * fetch included. */
const sz_delivery *sz_delivery_of(const conn_rec *c);

/* A secondary connection with the address and TLS state of the caller of `r`,
 * with no filters and no pre_connection hook run. */
conn_rec *sz_dispatch_make_connection(const request_rec *r, apr_pool_t *pool);

#endif
