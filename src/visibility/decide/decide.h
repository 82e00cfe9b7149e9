/* The visibility decision: all that may become of a caller's request at a
 * gate. One thread at a time for each viewer. */
#ifndef SZ_DECIDE_H
#define SZ_DECIDE_H

#include "visibility/decide/decision.h"

sz_decision sz_decide(sz_viewer *viewer, const sz_gate *gate);

/* The same for the caller's request to the endpoint itself. */
sz_decision sz_decide_endpoint(sz_viewer *viewer);

/* Whether the caller meets the premises of a branch. */
bool sz_branch_is_open(sz_viewer *viewer, const sz_branch *branch);

/* Whether the caller meets the condition of an exit. */
bool sz_exit_is_open(sz_viewer *viewer, const sz_exit *exit);

/* What the gate's tools list of scopes; else NULL. */
const sz_require_tree *sz_gate_scopes(const sz_viewer *viewer,
                                      const sz_gate *gate);

#endif
