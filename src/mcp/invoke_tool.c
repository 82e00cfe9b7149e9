#include "mcp/invoke_tool.h"

enum {
    NAME,
    ARGUMENTS,
    VERSION
};

void sz_invoke(sz_meta_call *meta)
{
    if (sz_call_run(&meta->call, meta->invoker, &meta->answer, meta->pool)) {
        sz_call_render(&meta->call, meta->invoker, &meta->answer, meta->pool);
    }
}

static void invoke_by_name(sz_meta_call *meta)
{
    sz_str name = sz_json_string(meta->pool, meta->arguments[NAME]);

    meta->call =
        (sz_call){.tool = sz_catalog_find(meta->service->catalog, name),
                  .arguments = meta->arguments[ARGUMENTS],
                  .version = meta->arguments[VERSION]};
    if (meta->call.tool) {
        sz_invoke(meta);
    }
    else {
        sz_meta_unknown_tool(&meta->answer, name, meta->pool);
    }
}

/* Its hints are the worst case, whatever the catalog holds: hints worked out
 * from that would tell a caller about tools that are hidden. */
const sz_meta_tool_spec sz_invoke_tool = {
    .name = "invoke_tool",
    .definition =
        "{\"name\":\"invoke_tool\","
        "\"description\":\"Call one operation with your own permissions. "
        "Returns its HTTP status and body, or an error that says what to do "
        "next.\","
        "\"inputSchema\":{\"type\":\"object\",\"properties\":{"
        "\"name\":{\"type\":\"string\",\"description\":"
        "\"The exact name from search_tools.\"},"
        "\"arguments\":{\"type\":\"object\",\"additionalProperties\":true,"
        "\"description\":\"The operation's arguments, as its inputSchema "
        "describes them.\"},"
        "\"version\":{\"type\":\"string\",\"description\":\"The version from "
        "load_tool. The call is not sent if the operation has changed.\"}},"
        "\"required\":[\"name\"]},"
        "\"annotations\":{\"readOnlyHint\":false,\"destructiveHint\":true,"
        "\"idempotentHint\":false,\"openWorldHint\":true}}",
    .parameters = {[NAME] = {"name", SZ_JSON_STRING, true},
                   [ARGUMENTS] = {"arguments", SZ_JSON_OBJECT},
                   [VERSION] = {"version", SZ_JSON_STRING}},
    .is_offered = sz_meta_is_in_search_mode,
    .run = invoke_by_name,
};
