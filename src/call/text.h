/* Small operations on counted strings, and HTTP's classes of characters. Safe
 * from any thread. */
#ifndef SZ_CALL_TEXT_H
#define SZ_CALL_TEXT_H

#include "base/buf.h"

static inline sz_str sz_text_after(sz_str text, apr_size_t skipped)
{
    return (sz_str){text.ptr + skipped, text.len - skipped};
}

static inline int sz_text_has(sz_str text, char byte)
{
    return text.len && memchr(text.ptr, byte, text.len);
}

/* What comes before `separator`, or all. Both are taken off `rest`. */
sz_str sz_text_cut(sz_str *rest, char separator);

sz_str sz_text_trim(sz_str text);

/* These four ignore ASCII case. */
int sz_text_starts(sz_str text, const char *prefix);
int sz_text_ends(sz_str text, const char *suffix);
int sz_text_is(sz_str text, const char *word);
int sz_text_contains(sz_str text, sz_str wanted);

/* Whether `text` is one of `words`, ignoring case. A word that ends in '*'
 * stands for all that start with it. */
int sz_text_is_among(sz_str text, const char *const *words, apr_size_t count);

#define SZ_TEXT_IS_AMONG(text, words)                                          \
    sz_text_is_among((text), (words), SZ_COUNT_OF(words))

/* Whether `text` is all ASCII letters, digits and `punctuation`. */
int sz_text_is_made_of(sz_str text, const char *punctuation);

int sz_text_is_token(sz_str text);
int sz_text_has_control(sz_str text);

/* These two take valid UTF-8. */
apr_size_t sz_text_count_characters(sz_str text);
sz_str sz_text_first_characters(sz_str text, apr_size_t count);

/* Decimal digits as a number. Returns 0 for other text, or past 10^18. */
int sz_text_to_number(sz_str text, apr_uint64_t *number);

/* The value of a hex digit, else -1. */
int sz_text_hex_value(char digit);

/* The byte for which a %XX at the start of `text` stands, else -1. */
int sz_text_percent_value(sz_str text);

/* Percent-encode all but unreserved characters and those in `kept`. A '%' in
 * `kept` keeps only one that starts a %XX. */
void sz_text_percent_encode(sz_buf *out, sz_str text, const char *kept);

/* The bytes of one name or value of a urlencoded form. */
sz_str sz_text_form_decode(sz_str text, apr_pool_t *pool);

/* Valid JSON on one line, with the bytes of each value unchanged. Text that is
 * on one line already is borrowed. */
sz_str sz_text_compact_json(sz_str json, apr_pool_t *pool);

#endif
