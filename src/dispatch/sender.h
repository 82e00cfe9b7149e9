/* Sends the calls of one MCP request, one after another. */
#ifndef SZ_SENDER_H
#define SZ_SENDER_H

#include "dispatch/dispatch.h"

typedef struct {
    request_rec *r;
    /* What its calls share: answer_late, its baton and ends_with_client. */
    sz_delivery terms;

    /* Start these at zero. */
    apr_pool_t *call_pool;
    bool has_answered; /* late, so the request must not be answered again */
} sz_sender;

void sz_sender_register_hooks(void);

/* The `send` of an sz_invoker whose baton is an sz_sender. It frees the last
 * response. */
const sz_response *sz_sender_send(void *baton, const sz_request *request,
                                  apr_size_t max_body);

/* Free the last response. */
void sz_sender_finish(sz_sender *sender);

#endif
