/* Scored tools, and the choice of the best. Safe from any thread. */
#ifndef SZ_ORDER_H
#define SZ_ORDER_H

#include "search/query.h"

/* A score's bits above the complement of a tool id: the greater comes first,
 * and a tie goes by name. */
typedef apr_uint64_t sz_scored;

static inline sz_scored sz_scored_make(float score, apr_uint32_t tool)
{
    apr_uint32_t bits; /* which order as positive floats do */

    memcpy(&bits, &score, sizeof(bits));
    return (sz_scored)bits << 32 | ~tool;
}

static inline apr_uint32_t sz_scored_tool(sz_scored scored)
{
    return ~(apr_uint32_t)scored;
}

/* Move the best of `all` to the front, in order: `limit` of them, or more for a
 * small limit. Returns how many. If the plan only reads, a tool that writes is
 * not the first, and there are none if all write. */
apr_size_t sz_order(sz_scored *all, apr_size_t count, apr_size_t limit,
                    const sz_traits *traits, const sz_plan *plan);

#endif
