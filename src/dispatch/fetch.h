/* A request of the module's own to a local path, through httpd's pipeline. It
 * is no tool's call: `Require sezzlee-agent` does not hold for it, and it has
 * the note sezzlee-fetch. For the thread that serves `r`. */
#ifndef SZ_FETCH_H
#define SZ_FETCH_H

#include "httpd.h"

#include "compose/compose.h"
#include "result/capture.h"

typedef struct {
    const char *method;
    const char *target;         /* a path and query, percent-encoded */
    const apr_table_t *headers; /* or NULL */
    sz_str body;
    /* With the headers that a call would have; else with the caller's Host
     * alone. The address and TLS state are the caller's either way. Only for
     * the request of an endpoint or a status page. */
    bool is_as_caller;
} sz_fetch;

/* `r` may be a client's request or a call's; the fetch has its virtual host.
 * Returns false if the target or a header is malformed. */
bool sz_fetch_compose(sz_request *request, request_rec *r,
                      const sz_fetch *fetch, apr_pool_t *pool);

/* Send it under the deadline of `r`. The response lives in `pool`. */
const sz_response *sz_fetch_send(request_rec *r, const sz_request *request,
                                 apr_size_t max_body, apr_pool_t *pool);

#endif
