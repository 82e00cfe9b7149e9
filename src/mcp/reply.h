/* JSON-RPC replies. Each function appends a whole one. */

#ifndef SZ_REPLY_H
#define SZ_REPLY_H

#include "base/answer.h"
#include "mcp/message.h"
#include "mcp/service.h"

/* To `initialize` or `server/discover`. */
void sz_reply_write_server(sz_buf *out, const sz_message *message,
                           const sz_service *service);

/* To tools/list, with the result's own `members`. */
void sz_reply_write_list(sz_buf *out, const sz_message *message, sz_str members,
                         const sz_service *service);

void sz_reply_write_empty(sz_buf *out, const sz_message *message);

/* To tools/call: its answer, or the members of a request for input. */
void sz_reply_write_answer(sz_buf *out, const sz_message *message,
                           const sz_answer *answer);
void sz_reply_write_question(sz_buf *out, const sz_message *message,
                             sz_str members);

/* `message` is NULL when none could be read. */
void sz_reply_write_error(sz_buf *out, const sz_message *message,
                          sz_rpc_code code, const char *text);

#endif
