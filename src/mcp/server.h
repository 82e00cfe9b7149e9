/* What the MCP core asks of the server around it, for one caller. */

#ifndef SZ_SERVER_H
#define SZ_SERVER_H

#include "apr_time.h"

#include "call/call.h"
#include "mcp/listing.h"
#include "script/link.h"

/* In the order of tools/list. */
typedef enum {
    SZ_SEARCH_TOOLS,
    SZ_LOAD_TOOL,
    SZ_INVOKE_TOOL,
    SZ_INVOKE_READONLY,
    SZ_READ_RESULT,
    SZ_RUN_SCRIPT,
    SZ_RUN_READING_SCRIPT,
    SZ_META_TOOL_COUNT
} sz_meta_tool;

/* A tools/call, or one call of a script, that has its answer. */
typedef struct {
    sz_meta_tool meta_tool; /* SZ_INVOKE_TOOL for an operation that is called by
                               its own name */
    sz_json id;             /* of the JSON-RPC request */
    sz_json name;        /* the tool that was asked for, which may not exist */
    sz_json arguments;   /* of that tool */
    const sz_call *call; /* its tool and its response may be NULL */
    sz_outcome outcome;
    apr_interval_time_t elapsed;
    bool is_late; /* this is the thread that answers while a call is stuck */
} sz_call_record;

typedef struct {
    sz_lister lister;
    sz_invoker invoker;
    sz_link runner; /* only where scripts are offered */

    void *baton;
    /* False once the deadline has passed, or the client has gone. */
    bool (*allows_more)(void *baton);
    /* Count a tool call. Returns 0, or the seconds until one is allowed. */
    int (*charge)(void *baton);
    void (*record)(void *baton, const sz_call_record *record);
} sz_host;

#endif
