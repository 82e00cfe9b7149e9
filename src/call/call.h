/* One call of an operation. Running it composes, admits and sends a request;
 * rendering makes an agent's answer of the response. Nothing here can learn
 * what the caller may see. One thread at a time. */

#ifndef SZ_CALL_H
#define SZ_CALL_H

#include "result/result.h"

typedef struct {
    const sz_tool *tool;
    sz_json arguments; /* an object, or absent */
    sz_json version;   /* a string, or absent */
    sz_json select;    /* an array of strings, or absent */

    /* The `params` of the tools/call that asks for it, with its _meta and any
     * input that the client was asked for. */
    sz_json params;
    bool is_modern; /* that request is of a revision that can ask for input */
    bool is_scripted;

    /* Set by `admit`, to ask the client for input in place of an answer: the
     * members inputRequests and requestState, as JSON. */
    sz_str question;

    /* Set by running it. The response holds until the next call is sent. */
    sz_request request;
    const sz_response *response;
} sz_call;

/* Returns whether the call goes on. A refusal is left in `answer`. */
typedef bool sz_call_check(void *baton, sz_call *call, sz_answer *answer,
                           apr_pool_t *pool);

/* The server's means to make calls for one caller. */
typedef struct {
    const sz_caller *caller;

    void *baton;
    /* Send the request, once. NULL means that the deadline passed and the
     * agent has had its answer. */
    const sz_response *(*send)(void *baton, const sz_request *request,
                               apr_size_t max_body);

    /* The one place between composing and sending, which may change
     * call->request; and its like for the response. Either may be NULL. */
    void *check_baton;
    sz_call_check *admit;
    sz_call_check *review;

    sz_result_limits limits;
} sz_invoker;

/* Returns whether there is a response. If not, `answer` has the refusal, or is
 * left alone when the deadline has passed. */
bool sz_call_run(sz_call *call, const sz_invoker *invoker, sz_answer *answer,
                 apr_pool_t *pool);

void sz_call_render(const sz_call *call, const sz_invoker *invoker,
                    sz_answer *answer, apr_pool_t *pool);

/* The answer for a call that is past its deadline. `so_far` is what has arrived
 * of its response, or NULL. */
void sz_call_time_out(sz_call *call, const sz_invoker *invoker,
                      const sz_response *so_far, sz_answer *answer,
                      apr_pool_t *pool);

#endif
