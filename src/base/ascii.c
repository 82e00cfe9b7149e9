#include "base/ascii.h"

#include "apr_cstr.h"

#define MAX_DIGITS 18

sz_str sz_str_cut(sz_str *rest, char separator)
{
    sz_str part = *rest;

    if (part.len) {
        const char *found = memchr(part.ptr, separator, part.len);

        part.len = found ? (apr_size_t)(found - part.ptr) : part.len;
        *rest = sz_str_after(*rest, part.len + (found != NULL));
    }
    return part;
}

sz_str sz_str_trim(sz_str text)
{
    while (text.len && sz_ascii_is_space(text.ptr[text.len - 1])) {
        text.len--;
    }
    while (text.len && sz_ascii_is_space(*text.ptr)) {
        text = sz_str_after(text, 1);
    }
    return text;
}

bool sz_ascii_starts(sz_str text, const char *prefix)
{
    apr_size_t len = strlen(prefix);

    return text.len >= len && apr_cstr_casecmpn(text.ptr, prefix, len) == 0;
}

bool sz_ascii_ends(sz_str text, const char *suffix)
{
    apr_size_t len = strlen(suffix);

    return text.len >= len
           && sz_ascii_starts(sz_str_after(text, text.len - len), suffix);
}

bool sz_ascii_is(sz_str text, const char *word)
{
    return text.len == strlen(word) && sz_ascii_starts(text, word);
}

bool sz_ascii_contains(sz_str text, sz_str wanted)
{
    for (apr_size_t at = 0; at + wanted.len <= text.len; at++) {
        if (apr_cstr_casecmpn(text.ptr + at, wanted.ptr, wanted.len) == 0) {
            return true;
        }
    }
    return false;
}

bool sz_ascii_is_among(sz_str text, const char *const *words, apr_size_t count)
{
    for (apr_size_t i = 0; text.len && i < count; i++) {
        if ((*text.ptr | 0x20) != (*words[i] | 0x20)) {
            continue;
        }
        apr_size_t len = strcspn(words[i], "*");
        if ((words[i][len] ? text.len >= len : text.len == len)
            && apr_cstr_casecmpn(text.ptr, words[i], len) == 0) {
            return true;
        }
    }
    return false;
}

bool sz_ascii_is_made_of(sz_str text, const char *punctuation)
{
    for (apr_size_t i = 0; i < text.len; i++) {
        char byte = text.ptr[i];

        if (!sz_ascii_is_alnum(byte) && !(byte && strchr(punctuation, byte))) {
            return 0;
        }
    }
    return 1;
}

bool sz_ascii_is_token(sz_str text)
{
    return text.len && sz_ascii_is_made_of(text, "-_.!#$%&'*+^`|~");
}

static bool is_control(char byte)
{
    return (unsigned char)byte < 0x20 || byte == 0x7F;
}

bool sz_ascii_has_control(sz_str text)
{
    for (apr_size_t i = 0; i < text.len; i++) {
        if (is_control(text.ptr[i])) {
            return true;
        }
    }
    return false;
}

bool sz_ascii_to_number(sz_str text, apr_uint64_t *number)
{
    *number = 0;
    for (apr_size_t i = 0; i < text.len; i++) {
        if (text.ptr[i] < '0' || text.ptr[i] > '9' || i == MAX_DIGITS) {
            return false;
        }
        *number = *number * 10 + (apr_uint64_t)(text.ptr[i] - '0');
    }
    return text.len > 0;
}

int sz_ascii_hex_value(char digit)
{
    int letter = digit | 0x20;

    if (digit >= '0' && digit <= '9') {
        return digit - '0';
    }
    return letter >= 'a' && letter <= 'f' ? letter - 'a' + 10 : -1;
}

char *sz_ascii_lower(char *text)
{
    for (char *at = text; *at; at++) {
        *at = (char)(*at >= 'A' && *at <= 'Z' ? *at | 0x20 : *at);
    }
    return text;
}

void sz_ascii_mask_controls(char *text, apr_size_t len)
{
    for (apr_size_t i = 0; i < len; i++) {
        if (is_control(text[i])) {
            text[i] = '?';
        }
    }
}
