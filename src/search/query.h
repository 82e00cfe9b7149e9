/* A query's text as what it asks for: an action, and for each word the terms
 * that may stand for it. Only visible tools have a say in it. A plan belongs to
 * one thread. */
#ifndef SZ_SEARCH_QUERY_H
#define SZ_SEARCH_QUERY_H

#include "search/index.h"

typedef struct {
    const sz_term *term;
    /* Matches of one concept are side by side, and only the best counts. */
    apr_uint32_t concept; /* from 1 */
    float likeness;
    float gain;  /* the score of a posting of full weight */
    float cover; /* how much of the posting's shares it accounts for */
    int is_head; /* it stands for the noun that the query acts on */
} sz_match;

typedef struct {
    apr_array_header_t *matches; /* of sz_match */
    /* The matches from this one on are a guess at a further step, and have no
     * say in the first place. */
    int first_implied;
    float fit[SZ_ACTION_COUNT]; /* by a tool's action */
    const sz_term *verb;        /* or else the first word; may be NULL */
    float same_verb;            /* the factor for a tool that has this verb */
    int has_words;
} sz_plan;

sz_plan sz_query_plan(const sz_index *index, const sz_view *view, sz_str text,
                      apr_pool_t *pool);

#endif
