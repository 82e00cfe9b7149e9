/* The numbers of the ranking formula. They are constants, never averages over a
 * catalog, which would let a hidden tool move a visible one. `make bench
 * ROWS=quality` measures a change. */
#ifndef SZ_SEARCH_WEIGHTS_H
#define SZ_SEARCH_WEIGHTS_H

#include "search/lexicon.h"

typedef enum {
    SZ_FIELD_SUMMARY, /* the first three are the sz_label of the same name */
    SZ_FIELD_NAME,
    SZ_FIELD_ROUTE,
    SZ_FIELD_SEARCH_TERMS,
    SZ_FIELD_TAGS,
    SZ_FIELD_LEAD, /* the description's first sentence */
    SZ_FIELD_DESCRIPTION,
    SZ_FIELD_ARGUMENTS,
    SZ_FIELD_RESPONSE,
    SZ_FIELD_COUNT
} sz_field;

typedef struct {
    /* BM25F. A field of `half_length` words counts half. */
    float field[SZ_FIELD_COUNT];
    float half_length[SZ_FIELD_COUNT];
    float saturation;
    float rarity_floor;

    /* A word's part of a label, where an ordinary one has 1. */
    float head_share;
    float trailing_share; /* after the first noun phrase */
    float vague_share;
    float parent_share; /* of a route segment, against the one after it */

    /* A query's word, where an ordinary one has 1. */
    float generic_word;
    float verb_word;
    float vague_word;
    float self_word;
    float trailing_word;
    float phrase;
    float implied_search;

    /* A stand-in for a word, where the word itself has 1. */
    float likeness[2];
    float family;
    float compound;
    float initials;
    float prefix;
    float typo;

    /* Bonuses, as parts of the score. */
    float head_match;
    float best_label_covered;
    float label_covered[3];
    float query_covered;
    float deprecated;
    float per_segment;

    /* By the query's action, then the tool's. */
    float fit[SZ_ACTION_COUNT][SZ_ACTION_COUNT];
} sz_weight_table;

static const sz_weight_table sz_weights = {
    .field = {3, 2, 2, 4, 1, 1, 0.5F, 0.5F, 0.3F},
    .half_length = {12, 12, 12, 50, 12, 20, 60, 20, 20},
    .saturation = 1.2F,
    .rarity_floor = 0.5F,
    .head_share = 1.5F,
    .trailing_share = 0.5F,
    .vague_share = 0.2F,
    .parent_share = 0.4F,
    .generic_word = 0.3F,
    .verb_word = 1,
    .vague_word = 0.3F,
    .self_word = 0.6F,
    .trailing_word = 0.8F,
    .phrase = 0.2F,
    .implied_search = 0.6F,
    .likeness = {0.95F, 0.65F},
    .family = 0.7F,
    .compound = 0.9F,
    .initials = 0.8F,
    .prefix = 0.6F,
    .typo = 0.7F,
    .head_match = 0.2F,
    .best_label_covered = 0.4F,
    .label_covered = {0.1F, 0.1F, 0.3F},
    .query_covered = 0.3F,
    .deprecated = 0.85F,
    .per_segment = 0.01F,
    .fit =
        {
            {1, 1, 1, 1, 0.9F, 0.85F, 0.8F, 0.9F},
            {1, 1, 0.9F, 0.8F, 0.55F, 0.55F, 0.5F, 0.6F},
            {1, 0.8F, 1, 0.9F, 0.55F, 0.55F, 0.5F, 0.6F},
            {1, 0.8F, 0.9F, 1, 0.55F, 0.55F, 0.5F, 0.6F},
            {1, 0.55F, 0.55F, 0.55F, 1, 0.7F, 0.5F, 0.8F},
            {1, 0.55F, 0.55F, 0.55F, 0.7F, 1, 0.5F, 0.8F},
            {1, 0.55F, 0.55F, 0.55F, 0.55F, 0.55F, 1, 0.75F},
            {1, 0.7F, 0.7F, 0.7F, 0.95F, 0.95F, 0.85F, 1},
        },
};

#endif
