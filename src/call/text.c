#include "call/text.h"

#include "apr_cstr.h"

#define MAX_DIGITS 18
#define BLOCK_BYTES 128

static inline int is_alphanumeric(char byte)
{
    return (byte >= '0' && byte <= '9')
           || ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z');
}

static inline int is_space(char byte)
{
    return byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n';
}

sz_str sz_text_cut(sz_str *rest, char separator)
{
    sz_str part = *rest;

    if (part.len) {
        const char *found = memchr(part.ptr, separator, part.len);

        part.len = found ? (apr_size_t)(found - part.ptr) : part.len;
        *rest = sz_text_after(*rest, part.len + (found != NULL));
    }
    return part;
}

sz_str sz_text_trim(sz_str text)
{
    while (text.len && is_space(text.ptr[text.len - 1])) {
        text.len--;
    }
    while (text.len && is_space(*text.ptr)) {
        text = sz_text_after(text, 1);
    }
    return text;
}

int sz_text_starts(sz_str text, const char *prefix)
{
    apr_size_t len = strlen(prefix);

    return text.len >= len && apr_cstr_casecmpn(text.ptr, prefix, len) == 0;
}

int sz_text_ends(sz_str text, const char *suffix)
{
    apr_size_t len = strlen(suffix);

    return text.len >= len
           && sz_text_starts(sz_text_after(text, text.len - len), suffix);
}

int sz_text_is(sz_str text, const char *word)
{
    return text.len == strlen(word) && sz_text_starts(text, word);
}

int sz_text_contains(sz_str text, sz_str wanted)
{
    for (apr_size_t at = 0; at + wanted.len <= text.len; at++) {
        if (apr_cstr_casecmpn(text.ptr + at, wanted.ptr, wanted.len) == 0) {
            return 1;
        }
    }
    return 0;
}

int sz_text_is_among(sz_str text, const char *const *words, apr_size_t count)
{
    for (apr_size_t i = 0; text.len && i < count; i++) {
        if ((*text.ptr | 0x20) != (*words[i] | 0x20)) {
            continue;
        }
        apr_size_t len = strcspn(words[i], "*");
        if ((words[i][len] ? text.len >= len : text.len == len)
            && apr_cstr_casecmpn(text.ptr, words[i], len) == 0) {
            return 1;
        }
    }
    return 0;
}

int sz_text_is_made_of(sz_str text, const char *punctuation)
{
    for (apr_size_t i = 0; i < text.len; i++) {
        char byte = text.ptr[i];

        if (!is_alphanumeric(byte) && !(byte && strchr(punctuation, byte))) {
            return 0;
        }
    }
    return 1;
}

int sz_text_is_token(sz_str text)
{
    return text.len && sz_text_is_made_of(text, "-_.!#$%&'*+^`|~");
}

int sz_text_has_control(sz_str text)
{
    for (apr_size_t i = 0; i < text.len; i++) {
        if ((unsigned char)text.ptr[i] < 0x20 || text.ptr[i] == 0x7F) {
            return 1;
        }
    }
    return 0;
}

static inline int starts_character(char byte)
{
    return (byte & 0xC0) != 0x80;
}

/* The fixed length lets the compiler count many bytes at once. */
static inline apr_size_t count_in_block(const char *block)
{
    unsigned char count = 0;

    for (int i = 0; i < BLOCK_BYTES; i++) {
        count += starts_character(block[i]);
    }
    return count;
}

apr_size_t sz_text_count_characters(sz_str text)
{
    apr_size_t count = 0;
    apr_size_t at = 0;

    for (; text.len - at >= BLOCK_BYTES; at += BLOCK_BYTES) {
        count += count_in_block(text.ptr + at);
    }
    for (; at < text.len; at++) {
        count += (apr_size_t)starts_character(text.ptr[at]);
    }
    return count;
}

sz_str sz_text_first_characters(sz_str text, apr_size_t count)
{
    apr_size_t at = count < text.len ? 0 : text.len;

    for (; text.len - at >= BLOCK_BYTES && count >= BLOCK_BYTES;
         at += BLOCK_BYTES) {
        count -= count_in_block(text.ptr + at);
    }
    while (at < text.len && (!starts_character(text.ptr[at]) || count-- > 0)) {
        at++;
    }
    return (sz_str){text.ptr, at};
}

int sz_text_to_number(sz_str text, apr_uint64_t *number)
{
    *number = 0;
    for (apr_size_t i = 0; i < text.len; i++) {
        if (text.ptr[i] < '0' || text.ptr[i] > '9' || i == MAX_DIGITS) {
            return 0;
        }
        *number = *number * 10 + (apr_uint64_t)(text.ptr[i] - '0');
    }
    return text.len > 0;
}

int sz_text_hex_value(char digit)
{
    int letter = digit | 0x20;

    if (digit >= '0' && digit <= '9') {
        return digit - '0';
    }
    return letter >= 'a' && letter <= 'f' ? letter - 'a' + 10 : -1;
}

int sz_text_percent_value(sz_str text)
{
    if (text.len < 3 || *text.ptr != '%') {
        return -1;
    }
    int high = sz_text_hex_value(text.ptr[1]);
    int low = sz_text_hex_value(text.ptr[2]);

    return high < 0 || low < 0 ? -1 : high * 16 + low;
}

/* APR's encoders keep a fixed set of reserved characters, and end at NUL. */
void sz_text_percent_encode(sz_buf *out, sz_str text, const char *kept)
{
    static const char hex[] = "0123456789ABCDEF";
    char *to = sz_buf_reserve(out, text.len * 3);

    for (apr_size_t i = 0; i < text.len; i++) {
        char byte = text.ptr[i];

        if (is_alphanumeric(byte) || byte == '-' || byte == '.' || byte == '_'
            || byte == '~'
            || (byte && *kept && strchr(kept, byte)
                && (byte != '%'
                    || sz_text_percent_value(sz_text_after(text, i)) >= 0))) {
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

sz_str sz_text_form_decode(sz_str text, apr_pool_t *pool)
{
    char *decoded = apr_palloc(pool, text.len);
    apr_size_t len = 0;

    for (apr_size_t i = 0; i < text.len; i++) {
        int byte = sz_text_percent_value(sz_text_after(text, i));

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

/* The end of the JSON string that starts at `at`. */
static const char *end_of_string(const char *at, const char *end)
{
    while ((at = memchr(at + 1, '"', (apr_size_t)(end - at - 1)))) {
        const char *escapes = at;

        while (escapes[-1] == '\\') {
            escapes--;
        }
        if ((at - escapes) % 2 == 0) {
            return at + 1;
        }
    }
    return end;
}

sz_str sz_text_compact_json(sz_str json, apr_pool_t *pool)
{
    if (!sz_text_has(json, '\n')) {
        return json;
    }
    sz_buf *out = sz_buf_make(pool, json.len);
    char *to = out->data;

    for (const char *at = json.ptr, *end = at + json.len; at < end;) {
        if (*at == '"') {
            apr_size_t len = (apr_size_t)(end_of_string(at, end) - at);

            memcpy(to, at, len);
            to += len;
            at += len;
        }
        else {
            *to = *at++;
            to += *to > ' ';
        }
    }
    return (sz_str){out->data, (apr_size_t)(to - out->data)};
}
