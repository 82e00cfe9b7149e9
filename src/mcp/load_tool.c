#include "mcp/load_tool.h"

enum {
    NAME
};

static void load(sz_meta_call *meta)
{
    sz_str name = sz_json_string(meta->pool, meta->arguments[NAME]);
    sz_hit hit = sz_listing_look_up(meta->service, meta->lister, name);

    if (hit.tool) {
        sz_listing_write_definition(meta->answer.json, meta->service, hit,
                                    meta->pool);
    }
    else {
        sz_meta_unknown_tool(&meta->answer, name, meta->pool);
    }
}

const sz_meta_tool_spec sz_load_tool = {
    .name = "load_tool",
    .definition =
        "{\"name\":\"load_tool\","
        "\"description\":\"Get one operation's full description and the JSON "
        "Schema of its arguments.\","
        "\"inputSchema\":{\"type\":\"object\",\"properties\":{"
        "\"name\":{\"type\":\"string\",\"description\":"
        "\"The exact name from search_tools.\"}},"
        "\"required\":[\"name\"]}," SZ_READS_ONLY_HINTS "}",
    .parameters = {[NAME] = {"name", SZ_JSON_STRING, true}},
    .is_offered = sz_meta_is_in_search_mode,
    .run = load,
};
