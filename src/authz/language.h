/* Regular languages as terms, which turn into an automaton as they are used:
 * the state after a byte is the term's derivative by that byte (Brzozowski).
 * Equal terms are one object. One thread at a time. */
#ifndef SZ_AUTHZ_LANGUAGE_H
#define SZ_AUTHZ_LANGUAGE_H

#include "apr_hash.h"

#include "base/str.h"

typedef enum {
    SZ_NEVER,
    SZ_MAYBE,
    SZ_ALWAYS
} sz_match;

/* No text holds a NUL, so that byte stands for the start of the text. */
#define SZ_START_OF_TEXT 0

typedef struct {
    unsigned char bits[32];
} sz_bytes;

static inline void sz_bytes_add(sz_bytes *bytes, unsigned first, unsigned last)
{
    for (unsigned byte = first; byte <= last; byte++) {
        bytes->bits[byte / 8] |= (unsigned char)(1U << (byte % 8));
    }
}

static inline int sz_bytes_has(const sz_bytes *bytes, unsigned byte)
{
    return (bytes->bits[byte / 8] >> (byte % 8)) & 1;
}

typedef struct sz_term sz_term;

/* One byte for each class that a set of bytes touches. */
typedef struct {
    unsigned count;
    unsigned char *items;
} sz_samples;

typedef struct {
    apr_pool_t *pool;
    apr_hash_t *terms;
    sz_term *nothing;
    sz_term *empty_text;
    sz_term *any_text;
    sz_term *start;
    int gave_up; /* too large, or not regular: every answer is SZ_MAYBE */
    unsigned char class_of[256]; /* bytes that no term tells apart */
    unsigned class_count;
    sz_samples digits;
    sz_samples segment_starts;
    sz_samples segment_bytes;
    sz_samples all_bytes;
} sz_language;

sz_language *sz_language_make(apr_pool_t *pool);

sz_term *sz_term_bytes(sz_language *language, const sz_bytes *bytes);
sz_term *sz_term_then(sz_language *language, sz_term *first, sz_term *second);
sz_term *sz_term_or(sz_language *language, sz_term *one, sz_term *other);
sz_term *sz_term_repeat(sz_language *language, sz_term *term);

/* Matches no byte, and only where the rest of the text is in `rest`. */
sz_term *sz_term_ahead(sz_language *language, sz_term *rest, int negated);

/* Make the language that of the texts in which a term is found: `at_start`
 * from SZ_START_OF_TEXT on, or `further_on` anywhere after it. */
void sz_language_finish(sz_language *language, sz_term *at_start,
                        sz_term *further_on);

/* How many of a template's texts are in the language. */
sz_match sz_language_match(sz_language *language, const char *template);

/* The language of a PCRE pattern under httpd's default options. */
sz_language *sz_language_of_regex(apr_pool_t *pool, const char *regex,
                                  int ignore_case);

#endif
