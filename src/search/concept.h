/* One thing that a query speaks of, and the terms that stand for it among the
 * visible tools. A concept belongs to one thread. */
#ifndef SZ_CONCEPT_H
#define SZ_CONCEPT_H

#include "search/index.h"
#include "search/phrase.h"

/* What a concept is to its query. */
typedef enum {
    SZ_PART_QUALIFIER, /* it only orders what the others find */
    SZ_PART_VERB,
    SZ_PART_NOUN,
    SZ_PART_HEAD /* the noun that the query acts on */
} sz_part_of_query;

typedef struct {
    const sz_term *term;
    /* Matches of one concept are side by side, and only the best counts. */
    apr_uint32_t concept; /* from 1 */
    float likeness;
    float gain;     /* the score of a posting of full weight */
    float cover;    /* how much of the posting's shares it accounts for */
    float sentence; /* the style that its weights are taken in */
    sz_part_of_query part;
    bool is_common; /* many tools have its concept */
} sz_match;

/* Where terms are looked up, and where their matches go. */
typedef struct {
    const sz_index *index;
    const sz_view *view;
    apr_array_header_t *matches; /* of sz_match */
    float sentence; /* the query's style, from 0 for keywords to 1 */
} sz_scope;

/* A number for this query, between those for the two styles. */
static inline float sz_scope_blend(const sz_scope *scope,
                                   const float by_style[SZ_QUERY_STYLE_COUNT])
{
    return by_style[SZ_KEYWORDS]
           + (by_style[SZ_SENTENCE] - by_style[SZ_KEYWORDS]) * scope->sentence;
}

/* NULL when absent. */
static inline const sz_term *
sz_scope_find(const sz_scope *scope, sz_term_kind kind, const sz_word *word)
{
    return sz_terms_find(scope->index->terms, kind, sz_word_str(word));
}

/* Of a term, which may be NULL, among the visible tools. */
typedef struct {
    apr_uint32_t tools;
    apr_uint32_t labels; /* tools that have it in a label */
} sz_usage;

sz_usage sz_usage_of(const sz_view *view, const sz_term *term);

typedef struct {
    const sz_scope *scope;
    int first;    /* of its matches */
    float rarity; /* under its commonest spelling */
    sz_part_of_query part;
    bool in_label;
} sz_concept;

sz_concept sz_concept_open(const sz_scope *scope, sz_part_of_query part);

/* `term` may be NULL. */
void sz_concept_add(sz_concept *concept, const sz_term *term, float likeness,
                    float cover);

void sz_concept_add_synonyms(sz_concept *concept, const sz_term *term,
                             float cover);

/* Add what may stand for a word of `phrase`, apart from the word itself. */
void sz_concept_add_stand_ins(sz_concept *concept, const sz_phrase *phrase,
                              const sz_token *token);

/* Settle the gains. A word after the first noun phrase is a value or a filter
 * more often than a label's word: "issues by label". */
void sz_concept_close(const sz_concept *concept, float weight,
                      bool is_trailing);

/* Take back its matches instead. Returns whether it had any. */
bool sz_concept_discard(const sz_concept *concept);

#endif
