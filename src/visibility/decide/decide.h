/* The visibility decision: all that may become of a caller's request at a
 * gate. One thread at a time for each viewer. */
#ifndef SZ_DECIDE_H
#define SZ_DECIDE_H

#include "visibility/decide/stand_in.h"
#include "search/view.h"

/* A set of the bits below. It fits a byte. */
typedef unsigned sz_possibilities;

#define SZ_MAY_BE_ADMITTED (1U << 0)
#define SZ_MAY_BE_REFUSED (1U << 1)
#define SZ_IS_IN_DOUBT (1U << 2)
/* What a probe needs to know beside its own result. */
#define SZ_HANDLER_MAY_REFUSE (1U << 3)
#define SZ_HANDLER_IS_DECLARED (1U << 4)
#define SZ_PASSWORD_WAS_REFUSED (1U << 5)

static inline sz_verdict sz_verdict_of(sz_possibilities possibilities)
{
    switch (possibilities
            & (SZ_MAY_BE_ADMITTED | SZ_MAY_BE_REFUSED | SZ_IS_IN_DOUBT)) {
    case SZ_MAY_BE_ADMITTED:
        return SZ_ALLOW;
    case SZ_MAY_BE_REFUSED:
        return SZ_DENY;
    default:
        return SZ_UNKNOWN;
    }
}

sz_possibilities sz_decide(sz_viewer *viewer, const sz_gate *gate);

/* Why the viewer's last decision came out as it did. For the operator only. */
const char *sz_decision_reason(const sz_viewer *viewer,
                               sz_possibilities possibilities);

/* Whether the caller meets the premises of a branch. */
bool sz_branch_is_open(sz_viewer *viewer, const sz_branch *branch);

#endif
