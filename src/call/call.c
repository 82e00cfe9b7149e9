#include "call/call.h"

#include "describe/describe.h"
#include "result/select.h"

static bool has_changed(const sz_call *call)
{
    /* Some clients fill every optional string with an empty one. */
    return call->version.type && !sz_json_string_is(call->version, "")
           && !sz_json_string_is(call->version,
                                 sz_describe_version(call->tool));
}

static bool take_response(sz_call *call, const sz_invoker *invoker,
                          const sz_response *response, sz_answer *answer,
                          apr_pool_t *pool)
{
    call->response = response;
    return !invoker->review
           || invoker->review(invoker->check_baton, call, answer, pool);
}

bool sz_call_run(sz_call *call, const sz_invoker *invoker, sz_answer *answer,
                 apr_pool_t *pool)
{
    if (has_changed(call)) {
        sz_answer_fail(answer, SZ_TOOL_CHANGED,
                       "'%s' has changed since it was loaded, so the call was "
                       "not sent. Use load_tool again.",
                       call->tool->name);
        return false;
    }
    if (!sz_select_check(call->select, answer)
        || sz_compose(&call->request, call->tool, call->arguments,
                      invoker->caller, answer, pool)
               != SZ_OK) {
        return false;
    }
    if (invoker->admit
        && !invoker->admit(invoker->check_baton, call, answer, pool)) {
        return false;
    }

    /* After a time-out, the call is the other thread's. */
    const sz_response *response =
        invoker->send(invoker->baton, &call->request,
                      sz_result_cap(&invoker->limits, call->select));
    return response && take_response(call, invoker, response, answer, pool);
}

void sz_call_render(const sz_call *call, const sz_invoker *invoker,
                    sz_answer *answer, apr_pool_t *pool)
{
    sz_result_render(answer, &call->request, call->response, call->select,
                     &invoker->limits, pool);
}

static void write_time_out(const sz_tool *tool, sz_answer *answer)
{
    const char *message = apr_pstrcat(
        answer->json->pool, "'", tool->name, "' did not answer in time.",
        tool->read_only ? ""
                        : " The call may have taken effect, or may still: "
                          "check before you repeat a change.",
        NULL);

    sz_answer_error(
        answer, &(sz_error){.outcome = SZ_INVOKE_TIMEOUT,
                            .message = message,
                            .is_retryable = sz_tool_is_safe_to_repeat(tool)});
}

void sz_call_time_out(sz_call *call, const sz_invoker *invoker,
                      const sz_response *so_far, sz_answer *answer,
                      apr_pool_t *pool)
{
    if (!so_far) {
        write_time_out(call->tool, answer);
    }
    else if (take_response(call, invoker, so_far, answer, pool)) {
        sz_call_render(call, invoker, answer, pool);
    }
}
