/* W3C trace context, from the _meta of a tools/call to the headers of its call.
 * One thread at a time. */
#ifndef SZ_TRACE_H
#define SZ_TRACE_H

#include "call/call.h"

/* Add each valid one of traceparent, tracestate and baggage to call->request,
 * unless that has the header already. */
void sz_trace_pass_on(sz_call *call, apr_pool_t *pool);

/* The trace id of `header`, the caller's traceparent, or without that of the
 * one in `params`. NULL unless it is valid. */
const char *sz_trace_id(const char *header, sz_json params, apr_pool_t *pool);

#endif
