/* One thing that a query speaks of, and the terms that stand for it among the
 * visible tools. A concept belongs to one thread. */
#ifndef SZ_CONCEPT_H
#define SZ_CONCEPT_H

#include "search/phrase.h"
#include "search/view.h"

typedef struct {
    const sz_term *term;
    /* Matches of one concept are side by side, and only the best counts. */
    apr_uint32_t concept; /* from 1 */
    float likeness;
    float gain;   /* the score of a posting of full weight */
    float cover;  /* how much of the posting's shares it accounts for */
    bool is_head; /* it stands for the noun that the query acts on */
} sz_match;

/* Where terms are looked up, and where their matches go. */
typedef struct {
    const sz_terms *terms;
    const sz_view *view;
    apr_array_header_t *matches; /* of sz_match */
} sz_scope;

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
    bool is_head;
    bool in_label;
} sz_concept;

sz_concept sz_concept_open(const sz_scope *scope, bool is_head);

/* `term` may be NULL. */
void sz_concept_add(sz_concept *concept, const sz_term *term, float likeness,
                    float cover);

void sz_concept_add_synonyms(sz_concept *concept, const sz_term *term,
                             float cover);

/* Add what may stand for a word of `phrase`, apart from the word itself. */
void sz_concept_add_stand_ins(sz_concept *concept, const sz_phrase *phrase,
                              const sz_token *token);

/* Settle the gains. */
void sz_concept_close(const sz_concept *concept, float weight);

/* Take back its matches instead. Returns whether it had any. */
bool sz_concept_discard(const sz_concept *concept);

#endif
