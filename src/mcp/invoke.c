#include "mcp/invoke.h"

#include "catalog/describe.h"

void sz_invoke(sz_answer *answer, const sz_invoker *invoker,
               const sz_tool *tool, sz_json arguments, sz_json version,
               apr_pool_t *pool)
{
    sz_request request;

    /* Some clients fill every optional string with an empty one. */
    if (version.type && !sz_json_string_is(version, "")
        && !sz_json_string_is(version, sz_describe_version(tool))) {
        sz_answer_fail(answer, SZ_TOOL_CHANGED,
                       "'%s' has changed since it was loaded, so the call was "
                       "not sent. Use load_tool again.",
                       tool->name);
        return;
    }
    if (sz_compose(&request, tool, arguments, invoker->caller, answer, pool)
        != SZ_OK) {
        return;
    }

    const sz_response *response = invoker->send(
        invoker->baton, &request, sz_result_read_cap(&invoker->limits));
    if (response) {
        sz_result_write(answer, &request, response, &invoker->limits, pool);
    }
}

void sz_invoke_time_out(sz_answer *answer, const sz_tool *tool)
{
    sz_answer_fail(answer, SZ_INVOKE_TIMEOUT,
                   "'%s' did not answer in time. The call may have taken "
                   "effect, or may still: check before you repeat a change.",
                   tool->name);
}
