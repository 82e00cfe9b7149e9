/* Text as the words that search compares: folded in case and accents, and
 * split at punctuation and camelCase. A reader belongs to one thread. */
#ifndef SZ_WORDS_H
#define SZ_WORDS_H

#include "base/buf.h"

/* A longer word is known by its first bytes. */
#define SZ_WORD_MAX 48

typedef struct {
    char text[SZ_WORD_MAX];
    apr_size_t len;
    bool is_capital : 1;    /* it began with an upper-case letter */
    bool is_glued : 1;      /* only a change of case came before it */
    bool starts_clause : 1; /* punctuation such as "," came before it */
    /* One character of a script that is written without spaces. */
    bool is_syllable : 1;
} sz_word;

typedef struct {
    const char *at;
    const char *end;
} sz_word_reader;

static inline sz_word_reader sz_words_of(sz_str text)
{
    return (sz_word_reader){text.ptr,
                            text.len ? text.ptr + text.len : text.ptr};
}

/* Returns false at the end. Bytes that are not UTF-8 separate words. */
bool sz_words_next(sz_word_reader *reader, sz_word *word);

static inline sz_str sz_word_str(const sz_word *word)
{
    return (sz_str){word->text, word->len};
}

static inline bool sz_word_is_number(const sz_word *word)
{
    return word->text[0] >= '0' && word->text[0] <= '9';
}

sz_word sz_word_join(const sz_word *first, const sz_word *second);

/* Append as much of `text` as there is room for. */
void sz_word_append(sz_word *word, sz_str text);

/* Append `text` folded but not split. */
void sz_words_fold(sz_buf *out, sz_str text);

#endif
