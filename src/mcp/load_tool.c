#include "mcp/load_tool.h"

enum {
    NAME,
    OUTPUT
};

static void load(sz_meta_call *meta)
{
    sz_str name = sz_json_string(meta->pool, meta->arguments[NAME]);
    sz_hit hit = sz_listing_look_up(meta->service, meta->lister, name);

    if (hit.tool) {
        sz_listing_put_definition(
            meta->answer.json, hit,
            sz_str_is(meta->arguments[OUTPUT].text, "true"),
            meta->service->budget, meta->pool);
    }
    else {
        sz_meta_unknown_tool(&meta->answer, name, meta->pool);
    }
}

const sz_meta_tool_spec sz_load_tool = {
    .name = "load_tool",
    .definition =
        "{\"name\":\"load_tool\","
        "\"description\":\"An operation's JSON Schema, and the fields that it "
        "returns.\","
        "\"inputSchema\":{\"type\":\"object\",\"properties\":{"
        "\"name\":{\"type\":\"string\"},"
        "\"output\":{\"type\":\"boolean\",\"description\":"
        "\"Add outputSchema (large)\"}},"
        "\"required\":[\"name\"]}," SZ_READS_ONLY_HINTS "}",
    .parameters = {[NAME] = {"name", SZ_JSON_STRING, true},
                   [OUTPUT] = {"output", SZ_JSON_BOOLEAN, false}},
    .is_offered = sz_meta_is_in_search_mode,
    .run = load,
};
