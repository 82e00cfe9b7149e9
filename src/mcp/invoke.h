/* Calling an operation. Nothing here can learn what the caller may see. */
#ifndef SZ_MCP_INVOKE_H
#define SZ_MCP_INVOKE_H

#include "call/result.h"

/* The server's means to make calls for one caller. */
typedef struct {
    void *baton;
    const sz_caller *caller;
    /* Send the request, once. The response holds until the next call. NULL
     * means that the deadline passed and the agent has had its answer. */
    const sz_response *(*send)(void *baton, const sz_request *request,
                               apr_size_t max_body);
    sz_result_limits limits;
} sz_invoker;

/* `arguments` is an object or absent, and `version` a string or absent. When
 * the deadline passes, `answer` is left alone. */
void sz_invoke(sz_answer *answer, const sz_invoker *invoker,
               const sz_tool *tool, sz_json arguments, sz_json version,
               apr_pool_t *pool);

/* The answer for a call that is past its deadline. */
void sz_invoke_time_out(sz_answer *answer, const sz_tool *tool);

#endif
