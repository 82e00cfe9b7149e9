#include "result/content.h"

#include "apr_xlate.h"

#include "base/ascii.h"
#include "base/buf.h"
#include "base/utf8.h"

#define REPLACEMENT "\xEF\xBF\xBD"
#define STEP_BYTES 4096

static sz_str repair(sz_str text, apr_pool_t *pool)
{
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

/* Returns false for a charset that the system does not know. */
static bool convert(sz_str *text, sz_str charset, bool *is_lossy,
                    apr_pool_t *pool)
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
            *is_lossy = true;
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

/* The deadline may have cut a stream inside a character. */
static sz_str without_cut_character(sz_str text)
{
    sz_str before = sz_utf8_prefix(text, text.len ? text.len - 1 : 0);
    const char *last = text.ptr + before.len;
    bool is_cut = text.len && (unsigned char)*last >= 0xC2
                  && !sz_utf8_char_len(last, text.ptr + text.len);

    return is_cut ? before : text;
}

static bool read_json(sz_content *content, sz_str text, sz_sieve *sieve,
                      apr_pool_t *pool)
{
    sz_json json = sieve ? sz_sieve_pass_all(sieve, text)
                         : sz_json_parse(pool, text, NULL);

    if (json.type) {
        content->kind = SZ_CONTENT_JSON;
        content->bytes = json.text;
    }
    return json.type != SZ_JSON_ABSENT;
}

static void read_text(sz_content *content, sz_str text, sz_sieve *sieve,
                      apr_pool_t *pool)
{
    bool may_be_json =
        content->media.kind == SZ_MEDIA_JSON || !content->media.essence.len;

    text = sz_utf8_without_bom(text);
    if (may_be_json && read_json(content, text, sieve, pool)) {
        return;
    }
    content->kind = SZ_CONTENT_TEXT;
    content->bytes = text;
    if (!sz_utf8_is_valid(text)) {
        content->is_lossy = true;
        content->bytes = repair(text, pool);
        if (may_be_json) {
            read_json(content, content->bytes, sieve, pool);
        }
    }
}

sz_content sz_content_read(const sz_response *response, sz_sieve *sieve,
                           apr_pool_t *pool)
{
    bool is_partial = response->state == SZ_RESPONSE_PARTIAL;
    sz_str text = response->body;
    sz_content content = {
        .kind = response->body.len ? SZ_CONTENT_BYTES : SZ_CONTENT_NONE,
        .bytes = response->body,
        .media =
            sz_media_read(apr_table_get(response->headers, "Content-Type")),
    };
    sz_media_kind kind = content.media.kind;

    if (!text.len || kind == SZ_MEDIA_BYTES
        || apr_table_get(response->headers, "Content-Encoding")) {
        return content;
    }
    if (kind == SZ_MEDIA_CLIP) {
        if (!is_partial && sz_media_is_exact(&content.media)) {
            content.kind = SZ_CONTENT_CLIP;
        }
        return content;
    }
    bool is_stated_text =
        kind != SZ_MEDIA_UNSTATED && kind != SZ_MEDIA_MULTIPART
        && convert(&text, content.media.charset, &content.is_lossy, pool);

    text = is_partial ? without_cut_character(text) : text;
    if (is_stated_text || is_plainly_text(text)) {
        read_text(&content, text, sieve, pool);
    }
    return content;
}

bool sz_content_read_redacted(sz_content *content, const sz_response *response,
                              sz_sieve *sieve, apr_pool_t *pool)
{
    *content = sz_content_read(response, sieve, pool);
    if (content->kind == SZ_CONTENT_NONE) {
        return true;
    }
    /* A string may be JSON that was encoded twice. */
    if ((content->kind == SZ_CONTENT_JSON
         || read_json(content, content->bytes, sieve, pool))
        && *content->bytes.ptr != '"') {
        return true;
    }
    *content = (sz_content){.kind = SZ_CONTENT_NONE};
    return false;
}
