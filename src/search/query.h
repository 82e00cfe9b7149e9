/* A query's text as what it asks for: an action, and for each word the terms
 * that may stand for it. Only visible tools have a say in it. A plan belongs to
 * one thread. */
#ifndef SZ_QUERY_H
#define SZ_QUERY_H

#include "search/wording.h"

typedef struct {
    apr_array_header_t *matches; /* of sz_match */
    /* The matches from this one on are a guess at a further step, and have no
     * say in the first place. */
    int first_implied;
    const sz_term *verb; /* or else the first word; may be NULL */
    /* By whether a tool has that verb, then by its action. */
    float fit[2][SZ_ACTION_COUNT];
    /* Per cent of a bonus, as in sz_weights. */
    unsigned covered[SZ_SHARE_COUNT];
    unsigned best_covered;
    const float *api_factors; /* by tool id, or NULL */
    float greatest_factor;    /* of a fit times an API factor */
    float kinship;
    float close;
    bool only_reads;
    bool is_doubtful; /* see search/answerable.h */
    bool creates;
} sz_plan;

static inline float sz_plan_fit(const sz_plan *plan, const sz_traits *traits)
{
    const float *fits = plan->fit[traits->verb == plan->verb];
    float first = fits[traits->actions[0]];
    float second = fits[traits->actions[1]];

    return first > second ? first : second;
}

sz_plan sz_query_plan(const sz_index *index, const sz_view *view, sz_str text,
                      apr_pool_t *pool);

#endif
