/* Sends the calls of one MCP request, each under the endpoint's deadline. */
#ifndef SZ_SENDER_H
#define SZ_SENDER_H

#include "httpd.h"

#include "result/capture.h"
#include "compose/compose.h"

typedef struct {
    request_rec *r;
    /* Answers the client, on another thread, when a call is past its deadline.
     * It has `r` and its pool to itself. */
    void (*answer_late)(void *baton);
    void *baton;

    /* Start these at zero. */
    apr_pool_t *call_pool;
    volatile apr_uint32_t has_expired;
} sz_sender;

/* The `send` of an sz_invoker whose baton is an sz_sender. */
const sz_response *sz_sender_send(void *baton, const sz_request *request,
                                  apr_size_t max_body);

/* Free the last response. */
void sz_sender_finish(sz_sender *sender);

#endif
