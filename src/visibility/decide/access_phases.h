/* httpd's access, authentication and authorization phases, for one access check
 * and one caller. One thread at a time for each viewer. */
#ifndef SZ_ACCESS_PHASES_H
#define SZ_ACCESS_PHASES_H

#include "visibility/decide/decision.h"

/* What holds for every request that a check admits. */
#define SZ_MET_A_RULE 1U
#define SZ_WAS_VOUCHED_FOR 2U /* by a login, or a declared handler */
#define SZ_MET_A_GUARD 4U     /* a SezzleeHandlerGuard */

/* What becomes of the requests that come to one check. Starts all zero. */
typedef struct sz_passage {
    /* Never SZ_MAY_BE_ADMITTED: that is settled at the end of the branch. */
    sz_decision decision;
    bool has_kept_request; /* see SZ_PROVIDER_KEEPS_REQUEST */

    /* Of those that it admits. */
    const sz_merged_config *admitter; /* one of theirs, or NULL */
    bool settings_differ;
    bool ifs_differ;
    unsigned certain;
    sz_authn *login; /* NULL for none */
} sz_passage;

/* One access check of a branch. */
typedef struct {
    sz_viewer *viewer;
    const sz_access_check *check;
    /* Before an internal redirect; else NULL. */
    const sz_access_check *earlier_check;
    const sz_passage *earlier;
} sz_hop;

sz_passage sz_access_phases_run(const sz_hop *hop);

#endif
