#include "mcp/message.h"

#include "apr_encode.h"

#define VERSION_KEY "io.modelcontextprotocol/protocolVersion"
#define CAPABILITIES_KEY "io.modelcontextprotocol/clientCapabilities"

const char *const sz_revisions[SZ_REVISION_COUNT] = {
    SZ_MODERN_REVISION, "2025-11-25", "2025-06-18", SZ_BATCH_REVISION};

#define NEWEST_LEGACY 1

static const char *find_legacy_revision(sz_str name)
{
    for (int i = NEWEST_LEGACY; i < SZ_REVISION_COUNT; i++) {
        if (sz_str_is(name, sz_revisions[i])) {
            return sz_revisions[i];
        }
    }
    return NULL;
}

const char *sz_message_agree_revision(const sz_message *initialize,
                                      apr_pool_t *pool)
{
    const char *wanted = find_legacy_revision(sz_json_string(
        pool, sz_json_member(initialize->params, "protocolVersion")));

    return wanted ? wanted : sz_revisions[NEWEST_LEGACY];
}

static void refuse(sz_message *message, sz_rpc_code code, const char *why)
{
    message->refusal_code = code;
    message->refusal = why;
}

static void refuse_version(sz_message *message, const char *requested)
{
    refuse(message, SZ_RPC_UNSUPPORTED_VERSION, "Unsupported protocol version");
    message->requested_version = sz_str_of(requested);
}

/* Fill in id, method and params. Returns why this is not JSON-RPC, or NULL. */
static const char *read_envelope(sz_message *message, sz_json object)
{
    sz_json_iter members = sz_json_children(object);
    sz_json jsonrpc = {0};
    sz_json id = {0};
    sz_json key;
    sz_json value;
    bool is_response = false;

    if (object.type != SZ_JSON_OBJECT) {
        return "A message must be a JSON object";
    }
    while (sz_json_next(&members, &key, &value)) {
        if (sz_json_string_is(key, "jsonrpc")) {
            jsonrpc = value;
        }
        else if (sz_json_string_is(key, "id")) {
            id = sz_json_whole(value);
        }
        else if (sz_json_string_is(key, "method")) {
            message->method = value;
        }
        else if (sz_json_string_is(key, "params")) {
            message->params = value;
        }
        else if (sz_json_string_is(key, "result")
                 || sz_json_string_is(key, "error")) {
            is_response = true;
        }
    }
    if (id.type & ~(unsigned)(SZ_JSON_STRING | SZ_JSON_INTEGER)) {
        return "id must be a string or an integer";
    }
    message->id = id;
    if (!sz_json_string_is(jsonrpc, "2.0")) {
        return "jsonrpc must be \"2.0\"";
    }
    if (is_response && !message->method.type) {
        message->id = (sz_json){0};
    }
    else if (message->method.type != SZ_JSON_STRING) {
        return "method must be a string";
    }
    return message->params.type & ~(unsigned)SZ_JSON_OBJECT
               ? "params must be an object"
               : NULL;
}

/* Fill in name and arguments, in one pass. Returns _meta. */
static sz_json read_params(sz_message *message)
{
    sz_json_iter members = sz_json_children(message->params);
    sz_json meta = {0};
    sz_json key;
    sz_json value;

    while (sz_json_next(&members, &key, &value)) {
        if (sz_json_string_is(key, "name")) {
            message->name = value;
        }
        else if (sz_json_string_is(key, "arguments")) {
            message->arguments = value;
        }
        else if (sz_json_string_is(key, "_meta")) {
            meta = value;
        }
    }
    return meta;
}

/* An Mcp-Name header's value; ptr is NULL when it is malformed. */
static sz_str decode_name(const char *header, apr_pool_t *pool)
{
    static const char opener[] = "=?base64?";
    static const char closer[] = "?=";
    const apr_size_t wrapping = strlen(opener) + strlen(closer);
    sz_str name = sz_str_of(header);

    for (const char *at = header; *at; at++) {
        if (*at != '\t' && (*at < 0x20 || *at > 0x7E)) {
            return (sz_str){0};
        }
    }
    if (name.len >= wrapping && !strncmp(header, opener, strlen(opener))
        && !strcmp(header + name.len - strlen(closer), closer)) {
        apr_size_t encoded_len = name.len - wrapping;

        /* APR alone would let missing padding pass. */
        name.ptr = encoded_len % 4
                       ? NULL
                       : apr_pdecode_base64(pool, header + strlen(opener),
                                            (apr_ssize_t)encoded_len,
                                            APR_ENCODE_NONE, &name.len);
    }
    return name;
}

static bool name_header_matches(const sz_message *message, const char *header,
                                apr_pool_t *pool)
{
    sz_str sent = header ? decode_name(header, pool) : (sz_str){0};

    return sent.ptr && message->name.type == SZ_JSON_STRING
           && sz_str_equals(sent, sz_json_string(pool, message->name));
}

static void check_modern(sz_message *message, sz_json meta,
                         const sz_mcp_headers *headers, apr_pool_t *pool)
{
    sz_json version = sz_json_member(meta, VERSION_KEY);

    if (version.type != SZ_JSON_STRING
        || sz_json_member(meta, CAPABILITIES_KEY).type != SZ_JSON_OBJECT) {
        refuse(message, SZ_RPC_INVALID_PARAMS,
               "params._meta needs the string " VERSION_KEY
               " and the object " CAPABILITIES_KEY);
    }
    else if (!headers->version
             || !sz_json_string_is(version, headers->version)) {
        refuse(message, SZ_RPC_HEADER_MISMATCH,
               "The MCP-Protocol-Version header must equal the version in "
               "params._meta");
    }
    else if (strcmp(headers->version, SZ_MODERN_REVISION) != 0) {
        refuse_version(message, headers->version);
    }
    else if (!headers->method
             || !sz_json_string_is(message->method, headers->method)) {
        refuse(message, SZ_RPC_HEADER_MISMATCH,
               "The Mcp-Method header must equal method");
    }
    else if (!strcmp(headers->method, "tools/call")
             && !name_header_matches(message, headers->name, pool)) {
        refuse(message, SZ_RPC_HEADER_MISMATCH,
               "The Mcp-Name header must equal params.name");
    }
}

sz_message sz_message_read(sz_json value, const sz_mcp_headers *headers,
                           apr_pool_t *pool)
{
    sz_message message = {0};
    const char *fault = read_envelope(&message, value);

    if (fault) {
        refuse(&message, SZ_RPC_INVALID_REQUEST, fault);
        return message;
    }

    sz_json meta = read_params(&message);
    message.is_modern =
        (headers->version && !strcmp(headers->version, SZ_MODERN_REVISION))
        || sz_json_member(meta, VERSION_KEY).type
        || sz_json_string_is(message.method, "server/discover");

    if (message.is_modern) {
        if (message.id.type) {
            check_modern(&message, meta, headers, pool);
        }
    }
    else if (headers->version
             && !find_legacy_revision(sz_str_of(headers->version))
             && !sz_json_string_is(message.method, "initialize")) {
        refuse_version(&message, headers->version);
    }
    return message;
}
