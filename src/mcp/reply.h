/* The JSON-RPC envelopes around results and errors. */
#ifndef SZ_REPLY_H
#define SZ_REPLY_H

#include "base/answer.h"
#include "mcp/message.h"

/* The "serverInfo" object. */
const char *sz_reply_server_info(void);

/* Between these two go the result's own members. */
void sz_reply_open_result(sz_buf *out, const sz_message *message);
void sz_reply_close_result(sz_buf *out, const sz_message *message);

/* More members: how long a modern client may keep this result. */
void sz_reply_write_cache_fields(sz_buf *out, const sz_message *message,
                                 apr_uint32_t ttl_ms);

/* A whole reply to tools/call. */
void sz_reply_write_answer(sz_buf *out, const sz_message *message,
                           const sz_answer *answer);

/* A whole error. `message` is NULL when none could be read. */
void sz_reply_write_error(sz_buf *out, const sz_message *message,
                          sz_rpc_code code, const char *text);

#endif
