/* The numbers of the ranking formula. They are constants, never averages over a
 * catalog, which would let a hidden tool move a visible one. `make bench
 * ROWS=quality` measures a change. */
#ifndef SZ_WEIGHTS_H
#define SZ_WEIGHTS_H

#include "search/terms.h"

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
    float head_of[SZ_LABEL_COUNT]; /* of the head, by label */
    float parent_share; /* of a route segment, against the one after it */

    /* A query's word, where an ordinary one has 1. */
    float vague_word;
    float self_word;
    float phrase; /* two words that are neighbours in a label too */
    float implied_search;

    /* A stand-in for a word, where the word itself has 1. */
    float likeness[2]; /* by sz_likeness */
    float family;
    float compound;
    float initials;
    float prefix;
    float typo;
    float same_word; /* the least likeness of another spelling */

    /* Factors of the whole score. */
    unsigned covered[SZ_SHARE_COUNT]; /* per cent, for a whole label or head */
    unsigned best_covered;            /* per cent */
    float same_verb;                  /* added to 1 */
    float same_generic_verb;
    float deprecated;
    float per_segment; /* of the route; added to a divisor of 1 */

    /* By the query's action, then the tool's, each in the order of sz_action.
     */
    float fit[SZ_ACTION_COUNT][SZ_ACTION_COUNT];
    float plural_fit[SZ_ACTION_COUNT]; /* for a plural with no verb */
} sz_weight_table;

static const sz_weight_table sz_weights = {
    .field = {2, 1.3F, 2, 4, 0.7F, 1, 0.5F, 0.3F, 0.3F},
    .half_length = {12, 12, 12, 50, 12, 20, 60, 20, 20},
    .saturation = 1.2F,
    .rarity_floor = 0.5F,
    .head_share = 1.3F,
    .trailing_share = 0.6F,
    .vague_share = 0.2F,
    .head_of = {0.6F, 0.1F, 0.6F},
    .parent_share = 0.4F,
    .vague_word = 0.2F,
    .self_word = 0.45F,
    .phrase = 0.2F,
    .implied_search = 0.9F,
    .likeness = {0.95F, 0.65F},
    .family = 0.8F,
    .compound = 0.9F,
    .initials = 0.85F,
    .prefix = 0.6F,
    .typo = 0.7F,
    .same_word = 0.85F,
    .covered = {10, 10, 30, 30},
    .best_covered = 40,
    .same_verb = 0.15F,
    .same_generic_verb = 0.04F,
    .deprecated = 0.85F,
    .per_segment = 0.01F,
    .fit =
        {
            {1, 1, 1, 1, 0.9F, 0.85F, 0.8F, 0.9F},
            {1, 1, 0.9F, 0.8F, 0.55F, 0.55F, 0.5F, 0.6F},
            {1, 0.8F, 1, 0.9F, 0.55F, 0.55F, 0.5F, 0.6F},
            {1, 0.8F, 0.9F, 1, 0.55F, 0.55F, 0.5F, 0.6F},
            {1, 0.55F, 0.55F, 0.55F, 1, 0.7F, 0.5F, 0.8F},
            {1, 0.55F, 0.55F, 0.55F, 0.78F, 1, 0.5F, 0.8F},
            {1, 0.55F, 0.55F, 0.55F, 0.55F, 0.55F, 1, 0.75F},
            {1, 0.7F, 0.7F, 0.7F, 0.95F, 0.95F, 0.85F, 1},
        },
    .plural_fit = {1, 0.7F, 1, 0.8F, 0.6F, 0.55F, 0.5F, 0.6F},
};

#endif
