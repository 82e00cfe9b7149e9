/* One JSON-RPC message, checked against the rules of its MCP revision. */
#ifndef SZ_MESSAGE_H
#define SZ_MESSAGE_H

#include "base/json.h"

#define SZ_MODERN_REVISION "2026-07-28"
#define SZ_BATCH_REVISION "2025-03-26"
#define SZ_REVISION_COUNT 4

/* Newest first. */
extern const char *const sz_revisions[SZ_REVISION_COUNT];

typedef enum {
    SZ_RPC_PARSE_ERROR = -32700,
    SZ_RPC_INVALID_REQUEST = -32600,
    SZ_RPC_METHOD_NOT_FOUND = -32601,
    SZ_RPC_INVALID_PARAMS = -32602,
    SZ_RPC_INTERNAL_ERROR = -32603,
    SZ_RPC_HEADER_MISMATCH = -32020,
    SZ_RPC_UNSUPPORTED_VERSION = -32022
} sz_rpc_code;

/* Each is NULL when it was not sent. */
typedef struct {
    const char *version; /* MCP-Protocol-Version */
    const char *method;  /* Mcp-Method */
    const char *name;    /* Mcp-Name */
} sz_mcp_headers;

typedef struct {
    bool is_modern;
    sz_json id; /* absent when there is none, or none that can be echoed */
    sz_json method;
    sz_json params;
    sz_json name; /* this and the next are members of `params` */
    sz_json arguments;

    /* Why the message is refused with HTTP 400; else `refusal` is NULL. */
    const char *refusal;
    sz_rpc_code refusal_code;
    sz_str requested_version; /* with SZ_RPC_UNSUPPORTED_VERSION */
} sz_message;

/* A message with neither a refusal nor an id needs no reply. */
sz_message sz_message_read(sz_json value, const sz_mcp_headers *headers,
                           apr_pool_t *pool);

/* The revision that answers an `initialize`. */
const char *sz_message_agree_revision(const sz_message *initialize,
                                      apr_pool_t *pool);

#endif
