#include "result/content.h"

#include "apr_xlate.h"

#include "base/ascii.h"
#include "base/buf.h"
#include "base/utf8.h"

#define REPLACEMENT "\xEF\xBF\xBD"
#define STEP_BYTES 4096

static sz_str repair(sz_str text, apr_pool_t *pool)
{
    if (sz_utf8_is_valid(text)) {
        return text;
    }
    sz_buf *out = sz_buf_make(pool, text.len);

    while (text.len) {
        apr_size_t len = sz_utf8_char_len(text.ptr, text.ptr + text.len);

        sz_buf_add(out, len ? (sz_str){text.ptr, len} : sz_str_of(REPLACEMENT));
        text = sz_str_after(text, len ? len : 1);
    }
    return sz_buf_str(out);
}

/* NULL `text` flushes what the converter holds back. */
static apr_status_t convert_step(apr_xlate_t *converter, sz_str *text,
                                 sz_buf *out)
{
    apr_size_t room = STEP_BYTES;
    apr_size_t left = text ? text->len : 0;
    apr_status_t status =
        apr_xlate_conv_buffer(converter, text ? text->ptr : NULL, &left,
                              sz_buf_reserve(out, room), &room);

    out->len += STEP_BYTES - room;
    if (text) {
        *text = sz_str_after(*text, text->len - left);
    }
    return status;
}

/* Returns 0 for a charset that the system does not know. */
static bool convert(sz_str *text, sz_str charset, apr_pool_t *pool)
{
    static const char *const utf8[] = {"utf-8", "utf8", "us-ascii", "ascii"};
    apr_xlate_t *converter;

    if (!charset.len || SZ_ASCII_IS_AMONG(charset, utf8)) {
        return true;
    }
    if (!sz_ascii_is_made_of(charset, "-_.:")
        || apr_xlate_open(&converter, "UTF-8", sz_str_dup(pool, charset), pool)
               != APR_SUCCESS) {
        return false;
    }
    sz_buf *out = sz_buf_make(pool, text->len + STEP_BYTES);

    while (text->len) {
        if (convert_step(converter, text, out) != APR_SUCCESS) {
            sz_buf_puts(out, REPLACEMENT);
            *text = sz_str_after(*text, text->len > 0);
        }
    }
    convert_step(converter, NULL, out);
    apr_xlate_close(converter);
    *text = sz_buf_str(out);
    return true;
}

static bool is_plainly_text(sz_str bytes)
{
    return !sz_str_has(bytes, '\0') && sz_utf8_is_valid(bytes);
}

static void read_text(sz_content *content, apr_pool_t *pool)
{
    sz_str text = content->bytes;

    if (!convert(&text, content->media.charset, pool)
        && !is_plainly_text(text)) {
        return;
    }
    text = sz_utf8_without_bom(text);
    sz_json json = content->media.kind == SZ_MEDIA_JSON
                       ? sz_json_parse(pool, text, NULL)
                       : (sz_json){0};

    content->kind = json.type ? SZ_CONTENT_JSON : SZ_CONTENT_TEXT;
    content->bytes = json.type ? json.text : repair(text, pool);
}

sz_content sz_content_read(const sz_response *response, apr_pool_t *pool)
{
    sz_content content = {
        .kind = response->body.len ? SZ_CONTENT_BYTES : SZ_CONTENT_NONE,
        .bytes = response->body,
        .media =
            sz_media_read(apr_table_get(response->headers, "Content-Type")),
    };

    if (!response->body.len
        || apr_table_get(response->headers, "Content-Encoding")) {
        return content;
    }
    switch (content.media.kind) {
    case SZ_MEDIA_BYTES:
        break;
    case SZ_MEDIA_CLIP:
        if (sz_media_is_exact(&content.media)) {
            content.kind = SZ_CONTENT_CLIP;
        }
        break;
    case SZ_MEDIA_UNSTATED:
    case SZ_MEDIA_MULTIPART:
        if (is_plainly_text(content.bytes)) {
            content.kind = SZ_CONTENT_TEXT;
        }
        break;
    default:
        read_text(&content, pool);
    }
    return content;
}
