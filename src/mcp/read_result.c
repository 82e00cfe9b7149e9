#include "mcp/read_result.h"

enum {
    HANDLE,
    PATH,
    SELECT,
    OFFSET,
    LIMIT
};

static bool has_store(const sz_service *service, const sz_lister *lister)
{
    (void)service;
    return lister->fetch != NULL;
}

const sz_stored *sz_read_result_fetch(const sz_lister *lister, sz_str handle,
                                      sz_answer *answer, apr_pool_t *pool)
{
    const sz_stored *stored =
        lister->fetch ? lister->fetch(lister->baton, handle, pool) : NULL;

    if (!stored) {
        sz_answer_fail(answer, SZ_RESULT_UNAVAILABLE,
                       "No stored result has this handle; it may have "
                       "expired. Call the operation again if that is safe.");
        return NULL;
    }
    if (stored->has_no_room) {
        sz_answer_fail(answer, SZ_BUSY,
                       "The server is busy. Try again shortly.");
        return NULL;
    }
    return stored;
}

static void read_part(sz_meta_call *meta)
{
    const sz_json *arguments = meta->arguments;
    const sz_stored *stored = sz_read_result_fetch(
        meta->lister, sz_json_string(meta->pool, arguments[HANDLE]),
        &meta->answer, meta->pool);
    sz_selection selection = {.path = arguments[PATH],
                              .select = arguments[SELECT],
                              .offset = arguments[OFFSET],
                              .limit = arguments[LIMIT]};

    if (stored) {
        sz_stored_read(&meta->answer, stored, &selection, meta->service->budget,
                       meta->pool);
    }
}

const sz_meta_tool_spec sz_read_result = {
    .name = "read_result",
    .definition =
        "{\"name\":\"read_result\","
        "\"description\":\"Read part of a stored result.\","
        "\"inputSchema\":{\"type\":\"object\",\"properties\":{"
        "\"handle\":{\"type\":\"string\"},"
        "\"path\":{\"type\":\"string\",\"description\":\"A JSON Pointer from "
        "the outline.\"},"
        "\"select\":{\"type\":\"array\",\"items\":{\"type\":\"string\"},"
        "\"description\":\"Dotted paths to keep, below path.\"},"
        "\"offset\":{\"type\":\"integer\",\"description\":"
        "\"nextOffset from the previous page.\"},"
        "\"limit\":{\"type\":\"integer\"}},"
        "\"required\":[\"handle\"]}," SZ_READS_ONLY_HINTS "}",
    .parameters = {[HANDLE] = {"handle", SZ_JSON_STRING, true},
                   [PATH] = {"path", SZ_JSON_STRING, false},
                   [SELECT] = {"select", SZ_JSON_ARRAY, false},
                   [OFFSET] = {"offset", SZ_JSON_INTEGER, false},
                   [LIMIT] = {"limit", SZ_JSON_INTEGER, false}},
    .is_offered = has_store,
    .run = read_part,
};
