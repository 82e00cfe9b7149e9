#include "mcp/reply.h"

#include "base/json_put.h"
#include "base/json_write.h"

#define SERVER_INFO "{\"name\":\"sezzlee\",\"version\":\"" SZ_VERSION "\"}"

/* How long a client may keep what only a restart can change. */
#define FIXED_TTL_MS 60000

static void open_envelope(sz_buf *out, const sz_message *message)
{
    sz_put_object(out, NULL);
    sz_put_raw(out, NULL, sz_str_of("\"jsonrpc\":\"2.0\""));
    if (message) {
        sz_put_raw(out, "id", message->id.text);
    }
}

static void open_result(sz_buf *out, const sz_message *message,
                        const char *type)
{
    open_envelope(out, message);
    sz_put_object(out, "result");
    if (message->is_modern) {
        sz_put_text(out, "resultType", type);
    }
}

static void close_result(sz_buf *out, const sz_message *message)
{
    if (message->is_modern) {
        sz_put_raw(
            out, "_meta",
            sz_str_of("{\"io.modelcontextprotocol/serverInfo\":" SERVER_INFO
                      "}"));
    }
    sz_end_object(out);
    sz_end_object(out);
}

static void put_lifetime(sz_buf *out, const sz_message *message,
                         apr_uint32_t ttl_ms)
{
    if (message->is_modern) {
        sz_put_number(out, "ttlMs", ttl_ms);
        sz_put_text(out, "cacheScope", "private");
    }
}

static void put_revisions(sz_buf *out, const char *key)
{
    sz_put_array(out, key);
    for (int i = 0; i < SZ_REVISION_COUNT; i++) {
        sz_put_text(out, NULL, sz_revisions[i]);
    }
    sz_end_array(out);
}

void sz_reply_write_server(sz_buf *out, const sz_message *message,
                           const sz_service *service)
{
    open_result(out, message, "complete");
    if (message->is_modern) {
        put_revisions(out, "supportedVersions");
    }
    else {
        sz_put_text(out, "protocolVersion",
                    sz_message_agree_revision(message, out->pool));
        sz_put_raw(out, "serverInfo", sz_str_of(SERVER_INFO));
    }
    sz_put_raw(out, "capabilities", sz_str_of("{\"tools\":{}}"));
    sz_put_text(out, "instructions", service->instructions);
    put_lifetime(out, message, FIXED_TTL_MS);
    close_result(out, message);
}

void sz_reply_write_list(sz_buf *out, const sz_message *message, sz_str members,
                         const sz_service *service)
{
    open_result(out, message, "complete");
    sz_put_raw(out, NULL, members);
    put_lifetime(out, message,
                 service->lists_directly ? service->listing_ttl_ms
                                         : FIXED_TTL_MS);
    close_result(out, message);
}

void sz_reply_write_empty(sz_buf *out, const sz_message *message)
{
    open_result(out, message, "complete");
    close_result(out, message);
}

static void put_text_block(sz_buf *out, const sz_answer *answer)
{
    sz_put_object(out, NULL);
    sz_put_text(out, "type", "text");
    sz_put_str(out, "text", sz_buf_str(answer->json));
    sz_end_object(out);
}

static void put_media_block(sz_buf *out, const sz_answer *answer)
{
    bool is_audio =
        strncmp(answer->media_type, "audio/", strlen("audio/")) == 0;

    sz_put_object(out, NULL);
    sz_put_text(out, "type", is_audio ? "audio" : "image");
    sz_put_key(out, "data");
    sz_json_write_base64(out, answer->media);
    sz_put_text(out, "mimeType", answer->media_type);
    sz_end_object(out);
}

void sz_reply_write_answer(sz_buf *out, const sz_message *message,
                           const sz_answer *answer)
{
    apr_size_t len = answer->json->len;

    /* Enough for the envelope and for the quotes of most JSON. */
    sz_buf_reserve(out, len + len / 3 + 1024);
    open_result(out, message, "complete");
    sz_put_array(out, "content");
    put_text_block(out, answer);
    if (answer->media_type) {
        put_media_block(out, answer);
    }
    sz_end_array(out);
    if (answer->outcome != SZ_OK) {
        sz_put_bool(out, "isError", true);
    }
    close_result(out, message);
}

void sz_reply_write_question(sz_buf *out, const sz_message *message,
                             sz_str members)
{
    open_result(out, message, "input_required");
    sz_put_raw(out, NULL, members);
    close_result(out, message);
}

void sz_reply_write_error(sz_buf *out, const sz_message *message,
                          sz_rpc_code code, const char *text)
{
    open_envelope(out, message);
    sz_put_object(out, "error");
    sz_put_raw(out, "code", sz_str_of(apr_itoa(out->pool, code)));
    sz_put_text(out, "message", text);
    if (message && code == SZ_RPC_UNSUPPORTED_VERSION) {
        sz_put_object(out, "data");
        put_revisions(out, "supported");
        sz_put_str(out, "requested", message->requested_version);
        sz_end_object(out);
    }
    sz_end_object(out);
    sz_end_object(out);
}
