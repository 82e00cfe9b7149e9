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

    /* Unless NULL: answers the client, on another thread, when the deadline
     * passes. It then has `r` and its pool to itself, so the call's pool must
     * have another allocator. `so_far` is the start of an open stream, or NULL.
     */
    void (*answer_late)(void *baton, const sz_response *so_far);
    void *baton;
    bool ends_with_client; /* a hang-up counts as the deadline does */
} sz_delivery;

void sz_dispatch_register_hooks(void);

/* Send `call` for the caller of `r`, under its deadline. The response lives in
 * `pool`, which is the only pool that the call allocates from. It is
 * SZ_RESPONSE_BUSY if nothing was sent, and NULL if `answer_late` ran. */
const sz_response *sz_dispatch(request_rec *r, const sz_delivery *call,
                               apr_pool_t *pool);

/* The call that `c` carries; NULL for any other connection, that of a local
 * fetch included. */
const sz_delivery *sz_delivery_of(const conn_rec *c);

/* The request of the call or local fetch that `c` carries; NULL for a probe and
 * for any other connection. */
const sz_request *sz_request_on(const conn_rec *c);

/* A secondary connection with the address and TLS state of the caller of `r`,
 * with no filters and no pre_connection hook run. */
conn_rec *sz_dispatch_make_connection(const request_rec *r, apr_pool_t *pool);

#endif
