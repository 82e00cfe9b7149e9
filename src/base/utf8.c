#include "base/utf8.h"

#include <utf8proc.h>

#include "base/ascii.h"

#define EXCERPT_BYTES 128

apr_size_t sz_utf8_char_len(const char *at, const char *end)
{
    utf8proc_int32_t code;
    utf8proc_ssize_t len =
        utf8proc_iterate((const utf8proc_uint8_t *)at, end - at, &code);

    return len > 0 ? (apr_size_t)len : 0;
}

bool sz_utf8_is_valid(sz_str text)
{
    for (apr_size_t i = 0, len; i < text.len; i += len) {
        len = (unsigned char)text.ptr[i] < 0x80
                  ? 1
                  : sz_utf8_char_len(text.ptr + i, text.ptr + text.len);
        if (!len) {
            return false;
        }
    }
    return true;
}

sz_str sz_utf8_prefix(sz_str text, apr_size_t max_len)
{
    if (text.len > max_len) {
        text.len = max_len;
        while (text.len && (text.ptr[text.len] & 0xC0) == 0x80) {
            text.len--;
        }
    }
    return text;
}

const char *sz_utf8_excerpt(apr_pool_t *pool, sz_str text)
{
    sz_str kept = sz_utf8_prefix(text, EXCERPT_BYTES);
    char *copy = sz_str_dup(pool, kept);

    sz_ascii_mask_controls(copy, kept.len);
    return kept.len < text.len ? apr_pstrcat(pool, copy, "...", NULL) : copy;
}

sz_str sz_utf8_without_bom(sz_str text)
{
    return sz_ascii_starts(text, "\xEF\xBB\xBF") ? sz_str_after(text, 3) : text;
}
