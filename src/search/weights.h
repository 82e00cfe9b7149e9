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
    SZ_FIELD_ARGUMENTS, /* their names */
    SZ_FIELD_ARGUMENT_TEXT,
    SZ_FIELD_VALUES, /* of their enums */
    SZ_FIELD_RESPONSE,
    SZ_FIELD_COUNT
} sz_field;

/* An array by SZ_QUERY_STYLE_COUNT has a number for keywords, then one for a
 * sentence. Keywords echo a tool's labels, and their grammar can be read. A
 * sentence mostly speaks of the values that a tool takes, and its first verb
 * and noun are seldom the point. */
typedef struct {
    /* A query of more words is in part a sentence, and half of one with
     * `half_sentence_words` more. */
    float keyword_words;
    float half_sentence_words;

    /* BM25F. A field of `half_length` words counts half. */
    float field[SZ_QUERY_STYLE_COUNT][SZ_FIELD_COUNT];
    float half_length[SZ_FIELD_COUNT];
    float saturation;
    float rarity_floor;
    float mention[SZ_QUERY_STYLE_COUNT]; /* against a label, in rarity */

    /* A word's part of a label, where an ordinary one has 1. */
    float head_share;
    float trailing_share; /* after the first noun phrase */
    float vague_share;
    float head_of[SZ_LABEL_COUNT]; /* of the head, by label */
    float parent_share; /* of a route segment, against the one after it */

    /* A query's word, where an ordinary one has 1. */
    float vague_word;
    float self_word;
    /* A number, a letter, or a word of asking such as "find". */
    float incidental_word[SZ_QUERY_STYLE_COUNT];
    /* Two words that are neighbours in a label too. */
    float phrase[SZ_QUERY_STYLE_COUNT];
    /* What a word after the first noun phrase covers of a label. */
    float trailing_cover;
    float implied_search;

    /* A stand-in for a word, where the word itself has 1. */
    float likeness[2]; /* by sz_likeness */
    float family;
    float compound;
    float initials;
    float prefix;
    float typo;
    float same_word; /* the least likeness of another spelling */
    float other_word[SZ_QUERY_STYLE_COUNT]; /* a factor of any less alike */

    /* Factors of the whole score. */
    float covered[SZ_SHARE_COUNT]; /* per cent, for a whole label or head */
    float best_covered;            /* per cent */
    float grammar[SZ_QUERY_STYLE_COUNT]; /* how far these and `fit` count */
    float same_verb;                     /* added to 1 */
    float same_generic_verb;
    float deprecated;
    float reading_post;  /* against a GET that says the same */
    float named_api;     /* for a word that only its API has */
    float mentioned_api; /* for another word of its API's name */
    /* Added to 1 when all the best tools share its first route noun. */
    float kinship[SZ_QUERY_STYLE_COUNT];
    float per_segment; /* of the route; added to a divisor of 1 */

    /* By the query's sz_action, then the tool's. */
    float fit[SZ_ACTION_COUNT][SZ_ACTION_COUNT];
    float plural_fit[SZ_ACTION_COUNT]; /* for a plural with no verb */
    float change_fit[SZ_ACTION_COUNT]; /* for a verb with no tool of its own */
    float least_fit; /* of a tool that does what the query asks */

    /* The least part of the best score that is near it. */
    float close[SZ_QUERY_STYLE_COUNT];
} sz_weight_table;

static const sz_weight_table sz_weights = {
    .keyword_words = 4,
    .half_sentence_words = 4,
    .field = {{2, 1.3F, 2, 4, 0.7F, 0.8F, 0.5F, 0.3F, 0.2F, 0.3F, 0.3F},
              {0.8F, 0.9F, 1.5F, 4, 1.3F, 0.6F, 0.7F, 2, 1.3F, 1, 0.4F}},
    .half_length = {12, 12, 12, 50, 12, 20, 50, 10, 40, 20, 20},
    .saturation = 1.2F,
    .rarity_floor = 0.5F,
    .mention = {0.5F, 1},
    .head_share = 1.3F,
    .trailing_share = 0.6F,
    .vague_share = 0.2F,
    .head_of = {0.6F, 0.1F, 0.6F},
    .parent_share = 0.4F,
    .vague_word = 0.2F,
    .self_word = 0.35F,
    .incidental_word = {1, 0.5F},
    .phrase = {0.2F, 0.4F},
    .trailing_cover = 0.6F,
    .implied_search = 0.9F,
    .likeness = {0.95F, 0.65F},
    .family = 0.8F,
    .compound = 0.9F,
    .initials = 0.85F,
    .prefix = 0.6F,
    .typo = 0.7F,
    .same_word = 0.85F,
    .other_word = {1, 0.6F},
    .covered = {10, 10, 30, 30},
    .best_covered = 40,
    .grammar = {1, 0.4F},
    .same_verb = 0.15F,
    .same_generic_verb = 0.04F,
    .deprecated = 0.85F,
    .reading_post = 0.95F,
    .named_api = 64,
    .mentioned_api = 1.25F,
    .kinship = {0.35F, 0},
    .per_segment = 0.01F,
    .fit =
        {
            {1, 1, 1, 1, 0.9F, 0.85F, 0.8F, 0.9F},
            {1, 1, 0.9F, 0.8F, 0.55F, 0.55F, 0.5F, 0.6F},
            {1, 0.7F, 1, 0.9F, 0.55F, 0.55F, 0.5F, 0.6F},
            {1, 0.8F, 0.9F, 1, 0.55F, 0.55F, 0.5F, 0.6F},
            {1, 0.55F, 0.55F, 0.55F, 1, 0.7F, 0.5F, 0.8F},
            {1, 0.55F, 0.55F, 0.55F, 0.78F, 1, 0.5F, 0.8F},
            {1, 0.55F, 0.55F, 0.55F, 0.55F, 0.55F, 1, 0.75F},
            {1, 0.7F, 0.7F, 0.7F, 0.95F, 0.95F, 0.85F, 1},
        },
    .plural_fit = {1, 0.7F, 1, 0.8F, 0.6F, 0.55F, 0.5F, 0.6F},
    .change_fit = {1, 0.6F, 0.6F, 0.6F, 0.6F, 1, 0.85F, 0.9F},
    .least_fit = 0.8F,
    .close = {0.6F, 0.2F},
};

#endif
