#include "mcp/reply.h"

#include "base/json_write.h"
#include "mcp/service.h"

const char *sz_reply_server_info(void)
{
    return "{\"name\":\"sezzlee\",\"version\":\"" SZ_VERSION "\"}";
}

static void open_envelope(sz_buf *out, const sz_message *message)
{
    sz_buf_puts(out, "{\"jsonrpc\":\"2.0\"");
    if (message && message->id.type) {
        sz_buf_puts(out, ",\"id\":");
        sz_buf_add(out, message->id.text);
    }
}

void sz_reply_open_result(sz_buf *out, const sz_message *message)
{
    open_envelope(out, message);
    sz_buf_puts(out, ",\"result\":{");
    if (message->is_modern) {
        sz_buf_puts(out, "\"resultType\":\"complete\",");
    }
}

void sz_reply_close_result(sz_buf *out, const sz_message *message)
{
    if (message->is_modern) {
        sz_buf_puts(out, ",\"_meta\":{\"io.modelcontextprotocol/serverInfo\":");
        sz_buf_puts(out, sz_reply_server_info());
        sz_buf_putc(out, '}');
    }
    sz_buf_puts(out, "}}");
}

void sz_reply_write_cache_fields(sz_buf *out, const sz_message *message,
                                 apr_uint32_t ttl_ms)
{
    if (message->is_modern) {
        sz_buf_puts(out, ",\"ttlMs\":");
        sz_buf_put_number(out, ttl_ms);
        sz_buf_puts(out, ",\"cacheScope\":\"private\"");
    }
}

static void write_media_block(sz_buf *out, const sz_answer *answer)
{
    bool is_audio =
        strncmp(answer->media_type, "audio/", strlen("audio/")) == 0;

    sz_buf_puts(out, is_audio ? ",{\"type\":\"audio\",\"data\":"
                              : ",{\"type\":\"image\",\"data\":");
    sz_json_write_base64(out, answer->media);
    sz_buf_puts(out, ",\"mimeType\":");
    sz_json_write_string(out, sz_str_of(answer->media_type));
    sz_buf_putc(out, '}');
}

void sz_reply_write_answer(sz_buf *out, const sz_message *message,
                           const sz_answer *answer)
{
    sz_str json = sz_buf_str(answer->json);

    /* Enough for the envelope and for the quotes of most JSON. */
    sz_buf_reserve(
        out, json.len + (answer->is_escaped ? 0 : json.len / 3 + 1536) + 320);
    sz_reply_open_result(out, message);
    sz_buf_puts(out, "\"content\":[{\"type\":\"text\",\"text\":\"");
    if (answer->is_escaped) {
        sz_buf_add(out, json);
    }
    else {
        sz_json_write_escaped(out, json);
    }
    sz_buf_puts(out, "\"}");
    if (answer->media_type) {
        write_media_block(out, answer);
    }
    sz_buf_puts(out, answer->outcome == SZ_OK ? "]" : "],\"isError\":true");
    sz_reply_close_result(out, message);
}

void sz_reply_write_error(sz_buf *out, const sz_message *message,
                          sz_rpc_code code, const char *text)
{
    open_envelope(out, message);
    sz_buf_puts(out, ",\"error\":{\"code\":-");
    sz_buf_put_number(out, (apr_uint64_t)-code);
    sz_buf_puts(out, ",\"message\":");
    sz_json_write_string(out, sz_str_of(text));
    if (message && code == SZ_RPC_UNSUPPORTED_VERSION) {
        sz_buf_puts(out, ",\"data\":{\"supported\":[\"" SZ_MODERN_REVISION
                         "\"],\"requested\":");
        sz_json_write_string(out, message->requested_version);
        sz_buf_putc(out, '}');
    }
    sz_buf_puts(out, "}}");
}
