/* Cutting and comparing counted strings, whatever the locale. Safe from any
 * thread. */
#ifndef SZ_ASCII_H
#define SZ_ASCII_H

#include "base/str.h"

static inline bool sz_ascii_is_alnum(char byte)
{
    return (byte >= '0' && byte <= '9')
           || ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z');
}

/* As in JSON. */
static inline bool sz_ascii_is_space(char byte)
{
    return (unsigned char)byte <= ' '
           && (byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t');
}

static inline sz_str sz_str_after(sz_str text, apr_size_t skipped)
{
    return (sz_str){text.ptr + skipped, text.len - skipped};
}

static inline bool sz_str_has(sz_str text, char byte)
{
    return text.len && memchr(text.ptr, byte, text.len);
}

/* What comes before `separator`, or all. Both are taken off `rest`. */
sz_str sz_str_cut(sz_str *rest, char separator);

sz_str sz_str_trim(sz_str text);

/* These four ignore case. */
bool sz_ascii_starts(sz_str text, const char *prefix);
bool sz_ascii_ends(sz_str text, const char *suffix);
bool sz_ascii_is(sz_str text, const char *word);
bool sz_ascii_contains(sz_str text, sz_str wanted);

/* Whether `text` is one of `words`, ignoring case. A word that ends in '*'
 * stands for all that start with it. */
bool sz_ascii_is_among(sz_str text, const char *const *words, apr_size_t count);

#define SZ_ASCII_IS_AMONG(text, words)                                         \
    sz_ascii_is_among((text), (words), SZ_COUNT_OF(words))

/* Whether `text` is all letters, digits and `punctuation`. */
bool sz_ascii_is_made_of(sz_str text, const char *punctuation);

/* As in RFC 9110: the name of a method or of a header. */
bool sz_ascii_is_token(sz_str text);

bool sz_ascii_has_control(sz_str text);

/* Decimal digits as a number. Returns false for other text, or past 18 digits.
 */
bool sz_ascii_to_number(sz_str text, apr_uint64_t *number);

/* The value of a hex digit, else -1. */
int sz_ascii_hex_value(char digit);

/* Returns `text`. */
char *sz_ascii_lower(char *text);

/* Put a question mark in place of each control character. */
void sz_ascii_mask_controls(char *text, apr_size_t len);

#endif
