#include "gateway/plain_text.h"

#include <utf8proc.h>

#include "base/ascii.h"
#include "base/buf.h"

static bool is_invisible(utf8proc_int32_t code)
{
    const utf8proc_property_t *property = utf8proc_get_property(code);

    return property->ignorable || property->category == UTF8PROC_CATEGORY_CC
           || property->category == UTF8PROC_CATEGORY_CF
           || property->category == UTF8PROC_CATEGORY_ZL
           || property->category == UTF8PROC_CATEGORY_ZP;
}

static void put_escape(sz_buf *out, utf8proc_int32_t code)
{
    char escape[sizeof("\\uffff")];

    if (code > 0xFFFF) {
        put_escape(out, 0xD800 + ((code - 0x10000) >> 10));
        put_escape(out, 0xDC00 + (code & 0x3FF));
        return;
    }
    apr_snprintf(escape, sizeof(escape), "\\u%04x", (unsigned)code);
    sz_buf_puts(out, escape);
}

static apr_size_t plain_len(sz_str text)
{
    apr_size_t len = 0;

    while (len < text.len
           && ((text.ptr[len] >= ' ' && text.ptr[len] <= '~')
               || text.ptr[len] == '\n')) {
        len++;
    }
    return len;
}

sz_str sz_plain_text(sz_str text, apr_pool_t *pool)
{
    if (plain_len(text) == text.len) {
        return text;
    }

    sz_buf *out = sz_buf_make(pool, text.len);
    while (text.len) {
        apr_size_t len = plain_len(text);
        utf8proc_int32_t code = ' ';

        if (!len) {
            utf8proc_ssize_t read =
                utf8proc_iterate((const utf8proc_uint8_t *)text.ptr,
                                 (utf8proc_ssize_t)text.len, &code);

            len = read > 0 ? (apr_size_t)read : 1;
        }
        if (code < 0 || is_invisible(code)) {
            put_escape(out, code < 0 ? 0xFFFD : code);
        }
        else {
            sz_buf_add(out, (sz_str){text.ptr, len});
        }
        text = sz_str_after(text, len);
    }
    return sz_buf_str(out);
}
