/* A query's words, read in the light of the visible tools: slips are corrected,
 * and the names of APIs and compound nouns are known. A wording belongs to one
 * thread. */
#ifndef SZ_WORDING_H
#define SZ_WORDING_H

#include "search/concept.h"

#define SZ_MAX_API_WORDS 8

typedef struct {
    const sz_term *term; /* of kind SZ_TERM_API */
    bool is_exclusive;   /* no other API has the word in a label */
} sz_api_word;

typedef struct {
    sz_phrase phrase;
    float trust[SZ_PHRASE_MAX_WORDS]; /* by token; below 1 once corrected */
    sz_api_word api_words[SZ_MAX_API_WORDS];
    int api_word_count;
} sz_wording;

void sz_wording_read(sz_wording *wording, const sz_scope *scope, sz_str text);

#endif
