/* One POST to an endpoint, from its body to the reply. One thread at a time.
 * No state outlives an exchange. */
#ifndef SZ_EXCHANGE_H
#define SZ_EXCHANGE_H

#include "apr_time.h"

#include "mcp/meta_tools.h"
#include "mcp/message.h"

#define SZ_BATCH_MAX_MESSAGES 64
/* No further message of a batch is run once its replies take this much. */
#define SZ_BATCH_MAX_REPLY_MB 32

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
 * must then return NULL. The result of sz_exchange_serve() is void.
 * `so_far` is what has arrived of the response, or NULL. */
sz_reply sz_exchange_expire(sz_exchange *exchange, const sz_response *so_far);

#endif
