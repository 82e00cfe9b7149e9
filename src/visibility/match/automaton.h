/* Regular languages as terms, which turn into an automaton as they are used:
 * the state after a byte is the term's derivative by that byte (Brzozowski).
 * Equal terms are one object. One thread at a time. */
#ifndef SZ_AUTOMATON_H
#define SZ_AUTOMATON_H

#include "apr_hash.h"

#include "base/str.h"

typedef enum {
    SZ_NEVER,
    SZ_MAYBE,
    SZ_ALWAYS
} sz_coverage;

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

static inline bool sz_bytes_has(const sz_bytes *bytes, unsigned byte)
{
    return (bytes->bits[byte / 8] >> (byte % 8)) & 1;
}

typedef struct sz_regex_term sz_regex_term;

/* One byte for each class that a set of bytes touches. */
typedef struct {
    unsigned count;
    unsigned char *items;
} sz_samples;

typedef struct {
    apr_pool_t *pool;
    apr_hash_t *terms;
    sz_regex_term *nothing;
    sz_regex_term *empty_text;
    sz_regex_term *any_text;
    sz_regex_term *start;
    bool gave_up;  /* too large, or not read: every answer is SZ_MAYBE */
    bool is_loose; /* it has more texts than the pattern: none is SZ_ALWAYS */
    unsigned char class_of[256]; /* bytes that no term tells apart */
    unsigned class_count;
    sz_samples digits;
    sz_samples segment_starts;
    sz_samples segment_bytes;
    sz_samples all_bytes;
} sz_automaton;

sz_automaton *sz_automaton_make(apr_pool_t *pool);

sz_regex_term *sz_regex_term_bytes(sz_automaton *automaton,
                                   const sz_bytes *bytes);
sz_regex_term *sz_regex_term_then(sz_automaton *automaton, sz_regex_term *first,
                                  sz_regex_term *second);
sz_regex_term *sz_regex_term_or(sz_automaton *automaton, sz_regex_term *one,
                                sz_regex_term *other);
sz_regex_term *sz_regex_term_repeat(sz_automaton *automaton,
                                    sz_regex_term *term);

/* Matches no byte, and only where the rest of the text is in `rest`. */
sz_regex_term *sz_regex_term_ahead(sz_automaton *automaton, sz_regex_term *rest,
                                   bool negated);

/* Make the language that of the texts in which a term is found: `at_start`
 * from SZ_START_OF_TEXT on, or `further_on` anywhere after it. */
void sz_automaton_finish(sz_automaton *automaton, sz_regex_term *at_start,
                         sz_regex_term *further_on);

/* How many of a template's texts are in the language. */
sz_coverage sz_automaton_match(sz_automaton *automaton, const char *template);

/* The language of a PCRE pattern under httpd's default options. */
sz_automaton *sz_automaton_of_regex(apr_pool_t *pool, const char *regex,
                                    bool ignore_case);

#endif
