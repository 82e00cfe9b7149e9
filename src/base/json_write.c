#include "base/json_write.h"

#include "apr_encode.h"

#include "base/json.h"
#include "base/json_plain.h"
#include "base/utf8.h"

/* Room is reserved a block at a time, for the worst case of \u00XX. */
#define BLOCK_BYTES 256
#define LONGEST_ESCAPE 6

static char *write_control(char *to, unsigned char code)
{
    static const char hex[] = "0123456789abcdef";

    *to++ = '\\';
    if (code == '\n' || code == '\r' || code == '\t') {
        *to++ = (char)(code == '\n' ? 'n' : code == '\r' ? 'r' : 't');
        return to;
    }
    *to++ = 'u';
    *to++ = '0';
    *to++ = '0';
    *to++ = hex[code >> 4];
    *to++ = hex[code & 15];
    return to;
}

static inline char *write_character(char *to, const char **at, const char *end)
{
    static const char replacement[] = {'\xEF', '\xBF', '\xBD'};
    unsigned char code = (unsigned char)**at;

    if (code >= 0x80) {
        apr_size_t len = sz_utf8_char_len(*at, end);
        sz_str bytes = len ? (sz_str){*at, len}
                           : (sz_str){replacement, sizeof(replacement)};

        memcpy(to, bytes.ptr, bytes.len);
        *at += len ? len : 1;
        return to + bytes.len;
    }
    ++*at;
    if (code < 0x20) {
        return write_control(to, code);
    }
    if (code == '"' || code == '\\') {
        *to++ = '\\';
    }
    *to++ = (char)code;
    return to;
}

/* JSON inside a string is mostly ASCII with a quote every few bytes. Finding
 * all those of a run at once spares a wait for each. */
#define RUN_BYTES 32L

typedef signed char bytes16 __attribute__((vector_size(16)));

/* A bit for each byte of the result of a comparison, lowest first. */
static inline apr_uint32_t bits_of(bytes16 matches)
{
    const apr_uint64_t ones = APR_UINT64_C(0x0101010101010101);
    const bytes16 weights = {1, 2, 4, 8, 16, 32, 64, -128,
                             1, 2, 4, 8, 16, 32, 64, -128};
    apr_uint64_t halves[2];

    matches &= weights;
    memcpy(halves, &matches, sizeof(halves));
    return (apr_uint32_t)(halves[0] * ones >> 56 | halves[1] * ones >> 56 << 8);
}

/* Writes RUN_BYTES, or returns NULL if they need more than a backslash before
 * some. It reads, and may write, RUN_BYTES past them. */
static inline char *write_run(char *to, const char *at)
{
    bytes16 low;
    bytes16 high;

    memcpy(&low, at, sizeof(low));
    memcpy(&high, at + sizeof(low), sizeof(high));
    if (bits_of((low < ' ') | (high < ' '))) {
        return NULL;
    }

    apr_uint32_t marks = bits_of((low == '"') | (low == '\\'))
                         | bits_of((high == '"') | (high == '\\')) << 16;

    memcpy(to, at, RUN_BYTES);
    for (; marks; marks &= marks - 1) {
        int index = __builtin_ctz(marks);

        to[index] = '\\';
        to++;
        memcpy(to + index, at + index, RUN_BYTES);
    }
    return to + RUN_BYTES;
}

void sz_json_write_escaped(sz_buf *out, sz_str text)
{
    const char *at = text.len ? text.ptr : "";
    const char *end = at + text.len;

    while (at < end) {
        const char *stop = end - at > BLOCK_BYTES ? at + BLOCK_BYTES : end;
        /* The last step may start just before `stop` and take a whole word. */
        char *to = sz_buf_reserve(
            out, (apr_size_t)(stop - at + 1) * LONGEST_ESCAPE + SZ_WORD_BYTES);

        while (stop - at >= RUN_BYTES && end - at >= 2 * RUN_BYTES) {
            char *next = write_run(to, at);

            if (!next) {
                break;
            }
            to = next;
            at += RUN_BYTES;
        }
        while (at < stop) {
            if (end - at >= SZ_WORD_BYTES) {
                apr_size_t plain = sz_json_plain_in_word(at);

                memcpy(to, at, SZ_WORD_BYTES);
                at += plain;
                to += plain;
                if (plain == SZ_WORD_BYTES) {
                    continue;
                }
            }
            to = write_character(to, &at, end);
        }
        out->len = (apr_size_t)(to - out->data);
    }
}

void sz_json_write_string(sz_buf *out, sz_str text)
{
    sz_buf_putc(out, '"');
    sz_json_write_escaped(out, text);
    sz_buf_putc(out, '"');
}

void sz_json_write_pointer_token(sz_buf *pointer, sz_str name)
{
    sz_buf_putc(pointer, '/');
    for (apr_size_t i = 0; i < name.len; i++) {
        if (name.ptr[i] == '~' || name.ptr[i] == '/') {
            sz_buf_puts(pointer, name.ptr[i] == '~' ? "~0" : "~1");
        }
        else {
            sz_buf_putc(pointer, name.ptr[i]);
        }
    }
}

void sz_json_write_base64(sz_buf *out, sz_str bytes)
{
    apr_size_t len = 0;

    sz_buf_putc(out, '"');
    apr_encode_base64(sz_buf_reserve(out, sz_base64_len(bytes.len) + 1),
                      bytes.ptr, (apr_ssize_t)bytes.len, APR_ENCODE_NONE, &len);
    out->len += len;
    sz_buf_putc(out, '"');
}

void sz_json_write_type_names(sz_buf *out, unsigned types,
                              const char *separator)
{
    if (types & SZ_JSON_NUMBER) {
        types &= ~(unsigned)SZ_JSON_INTEGER;
    }
    for (unsigned type = SZ_JSON_OBJECT; types; type >>= 1) {
        if (types & type) {
            types &= ~type;
            sz_buf_puts(out, sz_json_type_name(type));
            sz_buf_puts(out, types ? separator : "");
        }
    }
}
