/* What stands around each call: confirmation, trace context, the API's
 * credential and the audit log. `r` is the endpoint's request, and each
 * function is for the thread that has it. */
#ifndef SZ_GATEWAY_H
#define SZ_GATEWAY_H

#include "httpd/config.h"
#include "mcp/server.h"

/* A request note, for LogFormat: how the last tools/call ended. */
#define SZ_OUTCOME_NOTE "sezzlee-outcome"

void sz_gateway_register_hooks(void);

/* The `admit` of an sz_invoker. Its `review` is sz_credential_review(). */
bool sz_gateway_admit(request_rec *r, const sz_endpoint *endpoint,
                      sz_call *call, sz_answer *answer, apr_pool_t *pool);

void sz_gateway_record(request_rec *r, const sz_endpoint *endpoint,
                       const sz_call_record *record);

#endif
