/* All that may become of a caller's request, with the reasons. Safe from any
 * thread. */
#ifndef SZ_DECISION_H
#define SZ_DECISION_H

#include "search/view.h"
#include "visibility/decide/ruling.h"

/* A set of the bits below. It fits a byte. */
typedef unsigned sz_outcomes;

#define SZ_MAY_BE_ADMITTED (1U << 0)
#define SZ_MAY_BE_REFUSED (1U << 1)
#define SZ_IS_IN_DOUBT (1U << 2)
/* What a probe needs to know beside its own result. */
#define SZ_HANDLER_MAY_REFUSE (1U << 3)
#define SZ_HANDLER_IS_DECLARED (1U << 4)
#define SZ_PASSWORD_WAS_REFUSED (1U << 5)

static inline sz_verdict sz_verdict_of(sz_outcomes outcomes)
{
    switch (outcomes
            & (SZ_MAY_BE_ADMITTED | SZ_MAY_BE_REFUSED | SZ_IS_IN_DOUBT)) {
    case SZ_MAY_BE_ADMITTED:
        return SZ_ALLOW;
    case SZ_MAY_BE_REFUSED:
        return SZ_DENY;
    default:
        return SZ_UNKNOWN;
    }
}

/* Starts all zero. The reasons are for the operator only. */
typedef struct {
    sz_outcomes outcomes;
    sz_doubt doubt;
    sz_refusal refusal;
    const sz_section *partial; /* it covers only some of the requests */
} sz_decision;

/* The request may also take the way of `part`, whose reasons are then told. */
void sz_decision_add(sz_decision *decision, const sz_decision *part);

/* The reason stays as it is when `refusal` has no line. */
void sz_decision_refuse(sz_decision *decision, sz_refusal refusal);

void sz_decision_doubt(sz_decision *decision, sz_doubt doubt);

/* A doubt that also hides which handler guards the request would meet. */
void sz_decision_lose_sight(sz_decision *decision, const sz_gates *gates,
                            sz_doubt doubt);

/* Why it came out as it did, and what would settle it if it is unknown. */
sz_doubt sz_decision_reason(const sz_decision *decision, apr_pool_t *pool);

sz_doubt sz_doubt_of_partial(const sz_section *section, apr_pool_t *pool);

/* Of a route that listing cannot follow to its end. */
sz_doubt sz_doubt_of_route(const char *cause);

/* Of a check that listing cannot run. */
sz_doubt sz_doubt_of_config(const sz_merged_config *merged);

/* The cause, with the fix after it. */
const char *sz_doubt_text(sz_doubt doubt, apr_pool_t *pool);

#endif
