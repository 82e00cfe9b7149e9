/* A query's text as what it asks for: an action, and for each word the terms
 * that may stand for it. Only visible tools have a say in it. A plan belongs to
 * one thread. */
#ifndef SZ_QUERY_H
#define SZ_QUERY_H

#include "search/concept.h"

typedef struct {
    apr_array_header_t *matches; /* of sz_match */
    /* The matches from this one on are a guess at a further step, and have no
     * say in the first place. */
    int first_implied;
    const sz_term *verb; /* or else the first word; may be NULL */
    /* By whether a tool has that verb, then by its action. */
    float fit[2][SZ_ACTION_COUNT];
    bool has_words;
} sz_plan;

sz_plan sz_query_plan(const sz_terms *terms, const sz_view *view, sz_str text,
                      apr_pool_t *pool);

#endif
