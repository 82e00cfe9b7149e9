#include "mcp/invoke_tool.h"

#include "base/utf8.h"

enum {
    NAME,
    ARGUMENTS,
    SELECT,
    VERSION
};

/* clang-format off */
#define PARAMETERS {                                    \
    [NAME] = {"name", SZ_JSON_STRING, true},            \
    [ARGUMENTS] = {"arguments", SZ_JSON_OBJECT, false}, \
    [SELECT] = {"select", SZ_JSON_ARRAY, false},        \
    [VERSION] = {"version", SZ_JSON_STRING, false},     \
}
/* clang-format on */

void sz_invoke(sz_meta_call *meta)
{
    const sz_invoker *invoker = &meta->host->invoker;

    if (sz_call_run(&meta->call, invoker, &meta->answer, meta->pool)) {
        sz_call_render(&meta->call, invoker, &meta->answer, meta->pool);
    }
}

/* Whether `key` names an argument of the operation that the call lacks. */
static bool is_lacking(const sz_call *call, sz_json key)
{
    const sz_arguments *all = &call->tool->arguments;

    for (apr_size_t i = 0; i < all->count; i++) {
        if (all->items[i].source == SZ_FROM_AGENT
            && sz_json_string_is(key, all->items[i].name)) {
            return !sz_json_member(call->arguments, all->items[i].name).type;
        }
    }

    sz_json_iter given = sz_json_children(call->arguments);
    sz_json first;
    return call->tool->body_open && !sz_json_next(&given, NULL, &first);
}

/* A member beside `arguments` is the client's own, unless it or one of its
 * members was meant for the operation. Ignoring that could drop a filter. */
static bool is_misplaced(const sz_call *call, sz_json key, sz_json value,
                         apr_pool_t *pool)
{
    sz_json_iter members =
        sz_json_children(sz_json_unquote(pool, value, SZ_JSON_OBJECT));
    bool is_meant = is_lacking(call, key);

    while (!is_meant && sz_json_next(&members, &key, &value)) {
        is_meant = is_lacking(call, key);
    }
    return is_meant;
}

static bool check_places(sz_meta_call *meta)
{
    sz_json_iter members = sz_json_children(meta->given);
    sz_json key;
    sz_json value;

    while (sz_json_next(&members, &key, &value)) {
        if (sz_meta_find_parameter(&sz_invoke_tool, key) < 0
            && is_misplaced(&meta->call, key, value, meta->pool)) {
            sz_answer_fail(
                &meta->answer, SZ_UNKNOWN_ARGUMENT,
                "'%s' is in the wrong place. Put the operation's own arguments "
                "inside 'arguments'.",
                sz_utf8_excerpt(meta->pool, sz_json_string(meta->pool, key)));
            return false;
        }
    }
    return true;
}

bool sz_invoke_choose(sz_meta_call *meta, sz_json name, bool only_reads)
{
    sz_str text = sz_json_string(meta->pool, name);
    const sz_tool *tool = sz_service_find(meta->service, text);

    meta->call.tool = tool;
    if (!tool) {
        sz_meta_unknown_tool(&meta->answer, text, meta->pool);
        return false;
    }
    if (only_reads && !tool->read_only) {
        sz_answer_fail(
            &meta->answer, SZ_NOT_READ_ONLY,
            "'%s' may change something, so it was not sent. Use invoke_tool.",
            tool->name);
        return false;
    }
    return true;
}

static void invoke_by_name(sz_meta_call *meta, bool only_reads)
{
    meta->call.arguments = meta->arguments[ARGUMENTS];
    meta->call.select = meta->arguments[SELECT];
    meta->call.version = meta->arguments[VERSION];
    if (sz_invoke_choose(meta, meta->arguments[NAME], only_reads)
        && check_places(meta)) {
        sz_invoke(meta);
    }
}

static void invoke_any(sz_meta_call *meta)
{
    invoke_by_name(meta, false);
}

static void invoke_reading(sz_meta_call *meta)
{
    invoke_by_name(meta, true);
}

/* Its hints are the worst case, whatever the catalog holds:
 * hints worked out from that would tell a caller about tools that are hidden.
 */
const sz_meta_tool_spec sz_invoke_tool = {
    .name = "invoke_tool",
    .definition =
        "{\"name\":\"invoke_tool\","
        "\"description\":\"Call an operation. Answers can be large: give "
        "select.\","
        "\"inputSchema\":{\"type\":\"object\",\"properties\":{"
        "\"name\":{\"type\":\"string\"},"
        "\"arguments\":{\"type\":\"object\",\"additionalProperties\":true},"
        "\"select\":{\"type\":\"array\",\"items\":{\"type\":\"string\"},"
        "\"description\":\"The body's fields to keep, as dotted paths that "
        "pass through arrays: id, owner.login\"},"
        "\"version\":{\"type\":\"string\",\"description\":\"From load_tool\"}},"
        "\"required\":[\"name\"]}," SZ_WORST_CASE_HINTS "}",
    .parameters = PARAMETERS,
    .is_offered = sz_meta_is_in_search_mode,
    .run = invoke_any,
};

const sz_meta_tool_spec sz_invoke_readonly = {
    .name = "invoke_readonly",
    .definition =
        "{\"name\":\"invoke_readonly\","
        "\"description\":\"invoke_tool for operations that only read. Prefer "
        "it for those.\","
        "\"inputSchema\":{\"type\":\"object\",\"properties\":{"
        "\"name\":{\"type\":\"string\"},"
        "\"arguments\":{\"type\":\"object\",\"additionalProperties\":true},"
        "\"select\":{\"type\":\"array\",\"items\":{\"type\":\"string\"}}},"
        "\"required\":[\"name\"]}," SZ_READING_HINTS("true") "}",
    .parameters = PARAMETERS,
    .is_offered = sz_meta_is_in_search_mode,
    .run = invoke_reading,
};
