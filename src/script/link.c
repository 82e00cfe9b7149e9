#include "script/link.h"

#include "apr_general.h"

#include "base/buf.h"

#define CPU_LIMIT APR_STRINGIFY(SZ_SCRIPT_CPU_SECONDS) " s of CPU time"
#define MEMORY_LIMIT APR_STRINGIFY(SZ_SCRIPT_MEMORY_MB) " MB of memory"
#define FRAME_LIMIT APR_STRINGIFY(SZ_LINK_MAX_FRAME_MB) " MB"

sz_link_state sz_link_send(const sz_link *link, sz_frame_kind kind,
                           sz_str bytes)
{
    sz_frame_head head = {(char)kind, (uint32_t)bytes.len};

    return link->write(link->baton, (sz_str){(const char *)&head, sizeof(head)},
                       bytes);
}

/* The types of JSON that a runner's frame may hold; none for any other kind. */
static unsigned types_of(char kind)
{
    switch (kind) {
    case SZ_FRAME_VALUE:
        return SZ_JSON_ANY;
    case SZ_FRAME_CALL:
    case SZ_FRAME_STORED:
    case SZ_FRAME_FAILURE:
    case SZ_FRAME_NO_SANDBOX:
        return SZ_JSON_OBJECT;
    default:
        return 0;
    }
}

sz_link_state sz_link_receive(const sz_link *link, sz_frame *frame,
                              apr_pool_t *pool)
{
    sz_frame_head head;
    sz_link_state state = link->read(link->baton, (char *)&head, sizeof(head));

    if (state != SZ_LINK_OK) {
        return state;
    }
    if (!types_of(head.kind)) {
        return SZ_LINK_GARBLED;
    }
    if (head.len > SZ_LINK_MAX_FRAME_MB << 20) {
        return SZ_LINK_TOO_LONG;
    }

    sz_buf *buffer = sz_buf_make(pool, 0);
    if (!link->make_room(link->baton, head.len, pool)
        || !sz_buf_try_reserve(buffer, head.len)) {
        return SZ_LINK_NO_ROOM;
    }

    char *bytes = buffer->data;
    state = link->read(link->baton, bytes, head.len);
    if (state != SZ_LINK_OK) {
        return state;
    }
    frame->kind = (sz_frame_kind)head.kind;
    frame->value = sz_json_parse(pool, (sz_str){bytes, head.len}, NULL);
    return frame->value.type & types_of(head.kind) ? SZ_LINK_OK
                                                   : SZ_LINK_GARBLED;
}

const char *sz_link_state_cause(sz_link_state state)
{
    static const char *const causes[] = {
        [SZ_LINK_BUSY] = "Too many scripts are running, so this one was not "
                         "started. Try again shortly.",
        [SZ_LINK_UNAVAILABLE] = "This server cannot run scripts now. Use "
                                "invoke_tool, and tell the operator.",
        [SZ_LINK_OUT_OF_TIME] =
            "The script did not end before the request's deadline.",
        [SZ_LINK_OUT_OF_CPU] = "The script passed its limit of " CPU_LIMIT ".",
        [SZ_LINK_OUT_OF_MEMORY] =
            "The script passed its limit of " MEMORY_LIMIT ".",
        [SZ_LINK_ENDED] = "The script's process ended without a result.",
        [SZ_LINK_TOO_LONG] = "The script's value, or a call's arguments, "
                             "passed the limit of " FRAME_LIMIT ".",
        [SZ_LINK_NO_ROOM] =
            "The server is too busy to take so much from a script now.",
        [SZ_LINK_GARBLED] =
            "The script sent something that is not JSON, or is nested "
            "over " APR_STRINGIFY(SZ_JSON_MAX_DEPTH) " deep.",
    };

    return causes[state];
}
