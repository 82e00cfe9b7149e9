#include "base/percent.h"

#include "apr_escape.h"

#include "base/ascii.h"

int sz_percent_value(sz_str text)
{
    if (text.len < 2) {
        return -1;
    }
    int high = sz_ascii_hex_value(text.ptr[0]);
    int low = sz_ascii_hex_value(text.ptr[1]);

    return high < 0 || low < 0 ? -1 : high * 16 + low;
}

/* APR's encoders keep a fixed set of reserved characters, and end at NUL. */
void sz_percent_encode(sz_buf *out, sz_str text, const char *kept)
{
    static const char hex[] = "0123456789ABCDEF";
    char *to = sz_buf_reserve(out, text.len * 3);

    for (apr_size_t i = 0; i < text.len; i++) {
        char byte = text.ptr[i];

        if (sz_ascii_is_alnum(byte) || byte == '-' || byte == '.' || byte == '_'
            || byte == '~'
            || (byte && *kept && strchr(kept, byte)
                && (byte != '%'
                    || sz_percent_value(sz_str_after(text, i + 1)) >= 0))) {
            *to++ = byte;
        }
        else {
            *to++ = '%';
            *to++ = hex[(unsigned char)byte >> 4];
            *to++ = hex[byte & 15];
        }
    }
    out->len = (apr_size_t)(to - out->data);
}

sz_str sz_percent_decode_form(sz_str text, apr_pool_t *pool)
{
    char *decoded = apr_palloc(pool, text.len);
    apr_size_t len = 0;

    for (apr_size_t i = 0; i < text.len; i++) {
        int byte = text.ptr[i] == '%'
                       ? sz_percent_value(sz_str_after(text, i + 1))
                       : -1;

        if (byte >= 0) {
            decoded[len++] = (char)byte;
            i += 2;
        }
        else {
            decoded[len++] = (char)(text.ptr[i] == '+' ? ' ' : text.ptr[i]);
        }
    }
    return (sz_str){decoded, len};
}

const char *sz_percent_decode(const char *text, apr_pool_t *pool)
{
    const char *decoded = apr_punescape_url(pool, text, NULL, NULL, 0);

    return decoded ? decoded : text;
}

int sz_percent_take_decoded(sz_str text, apr_size_t *at)
{
    int byte = (unsigned char)text.ptr[*at];

    while (byte == '%' && sz_percent_value(sz_str_after(text, *at + 1)) >= 0) {
        byte = sz_percent_value(sz_str_after(text, *at + 1));
        *at += 2;
    }
    return byte;
}

bool sz_percent_has_decoded(sz_str text, char byte)
{
    if (!sz_str_has(text, '%')) {
        return sz_str_has(text, byte);
    }
    for (apr_size_t at = 0; at < text.len; at++) {
        if (sz_percent_take_decoded(text, &at) == (unsigned char)byte) {
            return true;
        }
    }
    return false;
}

bool sz_percent_has_dot_segment(sz_str text)
{
    apr_size_t len = 0;
    apr_size_t dots = 0;

    if (!sz_str_has(text, '.') && !sz_str_has(text, '%')) {
        return false;
    }
    for (apr_size_t i = 0; i <= text.len; i++) {
        int byte = i < text.len ? sz_percent_take_decoded(text, &i) : '/';

        if (byte != '/' && byte != '\\' && byte != ';') {
            len++;
            dots += byte == '.';
        }
        else if (len == dots && (dots == 1 || dots == 2)) {
            return true;
        }
        else {
            len = dots = 0;
        }
    }
    return false;
}
