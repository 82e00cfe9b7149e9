/* One POST to an endpoint, from its body to the reply. One thread at a time.
 * No state outlives an exchange. */
#ifndef SZ_EXCHANGE_H
#define SZ_EXCHANGE_H

#include "apr_time.h"

#include "mcp/meta_tools.h"
#include "mcp/message.h"

#define SZ_BATCH_MAX_MESSAGES 64

/* The server around an exchange. */
typedef struct {
    sz_lister lister;
    sz_invoker invoker;

    void *baton;
    /* Count a tool call. Returns 0, or the seconds until one is allowed. */
    int (*charge)(void *baton);
    /* A tool call has its answer. `tool` is what it invoked, else NULL. */
    void (*record)(void *baton, sz_meta_tool meta_tool, const sz_tool *tool,
                   sz_outcome outcome, apr_interval_time_t elapsed);
} sz_host;

typedef struct {
    int status;
    sz_str body; /* JSON; empty with status 202 */
} sz_reply;

typedef struct sz_exchange sz_exchange;

sz_exchange *sz_exchange_make(const sz_service *service, const sz_host *host,
                              const sz_mcp_headers *headers, apr_pool_t *pool);

sz_reply sz_exchange_serve(sz_exchange *exchange, sz_str body);

/* Finish the reply now, since the call under way is past its deadline. This is
 * for another thread, while sz_exchange_serve() is inside invoker.send, which
 * must then return NULL. The result of sz_exchange_serve() is void. */
sz_reply sz_exchange_expire(sz_exchange *exchange);

#endif
