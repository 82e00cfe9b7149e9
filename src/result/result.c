#include "result/result.h"

#include "base/ascii.h"
#include "base/json_compact.h"
#include "base/json_put.h"
#include "base/json_write.h"
#include "result/content.h"
#include "result/failure.h"
#include "result/outline.h"

#define STORED_MESSAGE                                                         \
    "The result is too large for one answer and was stored. Use read_result "  \
    "with this handle, and path, select, offset or limit. Do not repeat the "  \
    "call."

/* Room for all of a stored answer's own members but the outline. */
#define STORED_FRAME_BYTES 384

/* A document cannot have these shown: they are credentials or challenges, or
 * are shown anyway, or describe bytes that the agent does not get. */
static const char *const never_declared[] = {"Set-Cookie*",
                                             "Cookie",
                                             "Authorization",
                                             "WWW-Authenticate",
                                             "Proxy-Auth*",
                                             "Authentication-Info",
                                             "Link",
                                             "ETag",
                                             "Location",
                                             "Content-Encoding",
                                             "Transfer-Encoding"};

apr_size_t sz_result_read_cap(const sz_result_limits *limits)
{
    return limits->keep && limits->budget < SZ_STORED_MAX_BYTES
               ? SZ_STORED_MAX_BYTES
               : limits->budget;
}

static void write_member(sz_buf *out, const char *opening, const char *value)
{
    if (value) {
        sz_buf_puts(out, opening);
        sz_json_write_string(out, sz_str_of(value));
    }
}

/* Returns the text that is to come before the next header. */
static const char *write_header(sz_buf *out, const char *opening,
                                const sz_response *response, const char *name)
{
    const char *value = apr_table_getm(out->pool, response->headers, name);

    if (!value) {
        return opening;
    }
    write_member(out, opening, name);
    write_member(out, ":", value);
    return ",";
}

static void write_headers(sz_buf *out, const sz_tool *tool,
                          const sz_response *response)
{
    static const char *const always[] = {"Link", "ETag", "Content-Encoding"};
    const char *opening = ",\"headers\":{";

    write_member(
        out, ",\"location\":", apr_table_get(response->headers, "Location"));

    apr_size_t start = out->len;
    for (apr_size_t i = 0; i < SZ_COUNT_OF(always); i++) {
        opening = write_header(out, opening, response, always[i]);
    }
    for (apr_size_t i = 0; i < tool->response_headers.count; i++) {
        const char *name = tool->response_headers.items[i];

        if (!SZ_ASCII_IS_AMONG(sz_str_of(name), never_declared)) {
            opening = write_header(out, opening, response, name);
        }
    }
    sz_buf_puts(out, out->len > start ? "}" : "");
}

static void open_success(sz_answer *answer, const sz_response *response)
{
    *answer = (sz_answer){.outcome = SZ_OK, .json = answer->json};
    answer->json->len = 0;
    sz_buf_puts(answer->json, "{\"status\":");
    sz_buf_put_number(answer->json, (apr_uint64_t)response->status);
}

static void write_content_type(sz_buf *out, const sz_response *response,
                               const sz_content *content)
{
    if (content->kind != SZ_CONTENT_NONE && content->kind != SZ_CONTENT_JSON) {
        write_member(out, ",\"contentType\":",
                     apr_table_get(response->headers, "Content-Type"));
    }
}

/* Returns the size of the answer. */
static apr_size_t write_inline(sz_answer *answer, const sz_tool *tool,
                               const sz_response *response,
                               const sz_content *content, apr_pool_t *pool)
{
    sz_buf *out = answer->json;

    open_success(answer, response);
    if (content->kind == SZ_CONTENT_CLIP) {
        answer->media_type =
            sz_ascii_lower(sz_str_dup(pool, content->media.essence));
        answer->media = content->bytes;
    }
    else if (content->kind != SZ_CONTENT_NONE) {
        sz_buf_reserve(out, content->bytes.len + 256);
        sz_buf_puts(out, ",\"body\":");
        if (content->kind == SZ_CONTENT_JSON) {
            sz_buf_add(out, content->bytes);
        }
        else if (content->kind == SZ_CONTENT_TEXT) {
            sz_json_write_string(out, content->bytes);
        }
        else {
            sz_json_write_base64(out, content->bytes);
        }
    }
    write_content_type(out, response, content);
    if (content->kind == SZ_CONTENT_BYTES) {
        sz_buf_puts(out, ",\"bodyEncoding\":\"base64\"");
    }
    write_headers(out, tool, response);
    sz_buf_putc(out, '}');
    return out->len + sz_base64_len(answer->media.len);
}

bool sz_result_put_stored(sz_buf *out, const sz_stored *stored,
                          const sz_result_limits *limits, apr_pool_t *pool)
{
    if (!limits->keep || stored->body.len > SZ_STORED_MAX_BYTES
        || out->len + STORED_FRAME_BYTES > limits->budget) {
        return false;
    }
    apr_size_t room = limits->budget - STORED_FRAME_BYTES - out->len;
    const char *handle = limits->keep(limits->baton, stored);

    if (!handle) {
        return false;
    }
    sz_put_object(out, "stored");
    sz_put_text(out, "handle", handle);
    sz_put_number(out, "bytes", stored->body.len);
    sz_put_number(out, "limit", limits->budget);
    sz_put_number(out, "expiresInSeconds", SZ_STORED_SECONDS);
    sz_put_key(out, "outline");
    sz_outline_write(out, stored, room, pool);
    sz_end_object(out);
    sz_put_text(out, "message", STORED_MESSAGE);
    return true;
}

static bool write_stored(sz_answer *answer, const sz_tool *tool,
                         const sz_response *response, const sz_content *content,
                         const sz_result_limits *limits, apr_pool_t *pool)
{
    sz_stored stored = {.tool_name = tool->name,
                        .is_json = content->kind == SZ_CONTENT_JSON,
                        .body = content->bytes};
    sz_buf *out = answer->json;

    if (!(stored.is_json || content->kind == SZ_CONTENT_TEXT)) {
        return false;
    }
    open_success(answer, response);
    write_content_type(out, response, content);
    write_headers(out, tool, response);
    bool is_kept = sz_result_put_stored(out, &stored, limits, pool);
    sz_end_object(out);
    return is_kept;
}

static void write_success(sz_answer *answer, const sz_tool *tool,
                          const sz_response *response,
                          const sz_result_limits *limits, apr_pool_t *pool)
{
    sz_content content = sz_content_read(response, pool);

    if (content.kind == SZ_CONTENT_JSON) {
        content.bytes = sz_json_compact(content.bytes, pool);
    }
    apr_size_t size = content.bytes.len;

    if (size <= limits->budget) {
        size = write_inline(answer, tool, response, &content, pool);
    }
    if (size > limits->budget
        && !write_stored(answer, tool, response, &content, limits, pool)) {
        sz_failure_write_too_large(answer, tool, response->status, size,
                                   limits->budget);
    }
}

void sz_result_write(sz_answer *answer, const sz_request *request,
                     const sz_response *response,
                     const sz_result_limits *limits, apr_pool_t *pool)
{
    if (response->status >= 400) {
        sz_failure_write_status(answer, request, response, limits->budget,
                                pool);
    }
    else if (response->state == SZ_RESPONSE_WHOLE) {
        write_success(answer, request->tool, response, limits, pool);
    }
    else if (response->state == SZ_RESPONSE_OVER_CAP) {
        sz_failure_write_too_large(answer, request->tool, response->status,
                                   response->size, limits->budget);
    }
    else {
        sz_failure_write_broken(answer, request, response);
    }
}

void sz_result_render(sz_answer *answer, const sz_request *request,
                      const sz_response *response, sz_json select,
                      const sz_result_limits *limits, apr_pool_t *pool)
{
    (void)select;
    sz_result_write(answer, request, response, limits, pool);
}
