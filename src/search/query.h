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
    float gain;           /* the score of a posting of full weight */
    float head_gain;      /* the same where the posting is a head */
    float cover;          /* how much of the posting's shares it accounts for */
} sz_match;

typedef struct {
    apr_array_header_t *matches; /* of sz_match */
    float full_gain;             /* of a tool that had every word */
    sz_action action;
    int has_words;
} sz_plan;

sz_plan sz_query_plan(const sz_index *index, const sz_view *view, sz_str text,
                      apr_pool_t *pool);

#endif
