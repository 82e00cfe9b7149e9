#include "mcp/run_script.h"

#include "mcp/script_session.h"

enum {
    CODE
};

#define DEFINITION(operations, hints)                                          \
    "{\"name\":\"run_script\","                                                \
    "\"description\":\"Count, page or loop over " operations                   \
    " in one trip. code is an async JavaScript function's body; "              \
    "return little. await call(name, arguments) gives {status, body, "         \
    "headers} or throws. "                                                     \
    "stored(handle) gives a stored result.\","                                 \
    "\"inputSchema\":{\"type\":\"object\",\"properties\":{"                    \
    "\"code\":{\"type\":\"string\"}},\"required\":[\"code\"]}," hints "}"

static bool may_write(const sz_service *service, const sz_lister *lister)
{
    (void)lister;
    return service->scripts == SZ_SCRIPTS_ON;
}

static bool only_reads(const sz_service *service, const sz_lister *lister)
{
    (void)lister;
    return service->scripts == SZ_SCRIPTS_READONLY;
}

static void run(sz_meta_call *meta)
{
    sz_script_session_run(meta,
                          sz_json_string(meta->pool, meta->arguments[CODE]));
}

const sz_meta_tool_spec sz_run_script = {
    .name = "run_script",
    .definition = DEFINITION("operations", SZ_WORST_CASE_HINTS),
    .parameters = {[CODE] = {"code", SZ_JSON_STRING, true}},
    .is_offered = may_write,
    .run = run,
};

const sz_meta_tool_spec sz_run_reading_script = {
    .name = "run_script",
    .definition = DEFINITION("read-only operations", SZ_READING_HINTS("true")),
    .parameters = {[CODE] = {"code", SZ_JSON_STRING, true}},
    .is_offered = only_reads,
    .run = run,
};
