#include "mcp/meta_tools.h"

#include <stddef.h>

#include "base/utf8.h"

#define READS_ONLY                                                             \
    "\"annotations\":{\"readOnlyHint\":true,\"destructiveHint\":false,"        \
    "\"idempotentHint\":true,\"openWorldHint\":false}"

static const char *const definitions[SZ_META_TOOL_COUNT] = {
    [SZ_SEARCH_TOOLS] =
        "{\"name\":\"search_tools\","
        "\"description\":\"Find the API operations that you may use. Start "
        "here: search with a few keywords, such as 'create order'. total is "
        "how many operations you can see in all. A result marked "
        "authUncertain may be refused when you call it.\","
        "\"inputSchema\":{\"type\":\"object\",\"properties\":{"
        "\"query\":{\"type\":\"string\",\"description\":"
        "\"Keywords. Leave out to list operations by name.\"},"
        "\"limit\":{\"type\":\"integer\",\"description\":"
        "\"How many results, from 1 to 50 (default 20).\"},"
        "\"tags\":{\"type\":\"array\",\"items\":{\"type\":\"string\"},"
        "\"description\":\"Only operations that carry all of these tags.\"},"
        "\"detail\":{\"type\":\"string\",\"enum\":[\"card\",\"schema\"],"
        "\"description\":\"card (default) gives short summaries; schema gives "
        "what load_tool would.\"}}}," READS_ONLY "}",

    [SZ_LOAD_TOOL] =
        "{\"name\":\"load_tool\","
        "\"description\":\"Get one operation's full description and the JSON "
        "Schema of its arguments.\","
        "\"inputSchema\":{\"type\":\"object\",\"properties\":{"
        "\"name\":{\"type\":\"string\",\"description\":"
        "\"The exact name from search_tools.\"}},"
        "\"required\":[\"name\"]}," READS_ONLY "}",

    /* The worst case, whatever the catalog holds: hints worked out from it
     * would tell a caller about tools that are hidden. */
    [SZ_INVOKE_TOOL] =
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

    [SZ_READ_RESULT] =
        "{\"name\":\"read_result\","
        "\"description\":\"Read part of a result that was too large to return "
        "and was stored instead.\","
        "\"inputSchema\":{\"type\":\"object\",\"properties\":{"
        "\"handle\":{\"type\":\"string\",\"description\":"
        "\"stored.handle from the call.\"},"
        "\"path\":{\"type\":\"string\",\"description\":\"A JSON Pointer, such "
        "as /items. Leave out for the whole result.\"},"
        "\"select\":{\"type\":\"array\",\"items\":{\"type\":\"string\"},"
        "\"description\":\"Keep only these members of each object.\"},"
        "\"offset\":{\"type\":\"integer\",\"description\":"
        "\"Where to start: nextOffset from the previous page.\"},"
        "\"limit\":{\"type\":\"integer\",\"description\":"
        "\"The most to return in this page.\"}},"
        "\"required\":[\"handle\"]}," READS_ONLY "}",
};

const char *sz_meta_tool_definition(sz_meta_tool meta_tool)
{
    return definitions[meta_tool];
}

typedef struct {
    const char *name;
    apr_size_t offset;
    sz_json_type type; /* an array is one of strings */
    int required;
} parameter;

#define PARAMETER(member, type, required)                                      \
    {                                                                          \
#member, offsetof(sz_meta_arguments, member), type, required           \
    }

/* Each list ends with an empty entry. */
static const parameter parameters[SZ_META_TOOL_COUNT][6] = {
    [SZ_SEARCH_TOOLS] = {PARAMETER(query, SZ_JSON_STRING, 0),
                         PARAMETER(limit, SZ_JSON_INTEGER, 0),
                         PARAMETER(tags, SZ_JSON_ARRAY, 0),
                         PARAMETER(detail, SZ_JSON_STRING, 0)},
    [SZ_LOAD_TOOL] = {PARAMETER(name, SZ_JSON_STRING, 1)},
    [SZ_INVOKE_TOOL] = {PARAMETER(name, SZ_JSON_STRING, 1),
                        PARAMETER(arguments, SZ_JSON_OBJECT, 0),
                        PARAMETER(version, SZ_JSON_STRING, 0)},
    [SZ_READ_RESULT] = {PARAMETER(handle, SZ_JSON_STRING, 1),
                        PARAMETER(path, SZ_JSON_STRING, 0),
                        PARAMETER(select, SZ_JSON_ARRAY, 0),
                        PARAMETER(offset, SZ_JSON_INTEGER, 0),
                        PARAMETER(limit, SZ_JSON_INTEGER, 0)},
};

static sz_json *slot_of(sz_meta_arguments *arguments, const parameter *wanted)
{
    return (sz_json *)((char *)arguments + wanted->offset);
}

static sz_json unwrap(sz_json value, sz_json_type type, apr_pool_t *pool)
{
    value = sz_json_unquote(pool, value, type | SZ_JSON_NUMBER | SZ_JSON_NULL);
    return value.type == SZ_JSON_NULL ? (sz_json){0} : sz_json_whole(value);
}

static int has_type(sz_json value, sz_json_type type)
{
    sz_json_iter items = sz_json_children(value);
    sz_json item;

    while (type == SZ_JSON_ARRAY && sz_json_next(&items, NULL, &item)) {
        if (item.type != SZ_JSON_STRING) {
            return 0;
        }
    }
    return value.type == type;
}

static sz_outcome refuse_name(sz_answer *answer, sz_meta_tool meta_tool,
                              sz_json key, apr_pool_t *pool)
{
    sz_buf *accepted = sz_buf_make(pool, 0);

    for (const parameter *known = parameters[meta_tool]; known->name; known++) {
        sz_buf_puts(accepted, accepted->len ? ", " : "");
        sz_buf_puts(accepted, known->name);
    }
    return sz_answer_fail(
        answer, SZ_UNKNOWN_ARGUMENT, "%s has no argument '%s'. It takes: %s.%s",
        sz_meta_tool_name(meta_tool),
        sz_utf8_excerpt(pool, sz_json_string(pool, key)), sz_buf_cstr(accepted),
        meta_tool == SZ_INVOKE_TOOL
            ? " Put the operation's own arguments inside 'arguments'."
            : "");
}

sz_outcome sz_meta_arguments_read(sz_meta_arguments *arguments,
                                  sz_meta_tool meta_tool, sz_json object,
                                  sz_answer *answer, apr_pool_t *pool)
{
    sz_json_iter members = sz_json_children(object);
    const parameter *wanted;
    sz_json key;
    sz_json value;

    *arguments = (sz_meta_arguments){0};
    while (sz_json_next(&members, &key, &value)) {
        wanted = parameters[meta_tool];
        while (wanted->name && !sz_json_string_is(key, wanted->name)) {
            wanted++;
        }
        if (!wanted->name) {
            return refuse_name(answer, meta_tool, key, pool);
        }
        *slot_of(arguments, wanted) = value;
    }
    for (wanted = parameters[meta_tool]; wanted->name; wanted++) {
        sz_json *slot = slot_of(arguments, wanted);

        *slot = unwrap(*slot, wanted->type, pool);
        if (slot->type ? !has_type(*slot, wanted->type) : wanted->required) {
            return sz_answer_fail(answer, SZ_INVALID_TYPE,
                                  "%s needs '%s' to be a JSON %s.",
                                  sz_meta_tool_name(meta_tool), wanted->name,
                                  wanted->type == SZ_JSON_ARRAY
                                      ? "array of strings"
                                      : sz_json_type_name(wanted->type));
        }
    }
    return SZ_OK;
}

void sz_meta_unknown_tool(sz_answer *answer, sz_str name, apr_pool_t *pool)
{
    sz_answer_fail(answer, SZ_UNKNOWN_TOOL,
                   "No operation named '%s'. Use search_tools to find the "
                   "exact name.",
                   sz_utf8_excerpt(pool, name));
}
