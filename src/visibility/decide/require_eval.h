/* Evaluates Require rules as mod_authz_core does, but for a set of answers: a
 * line that listing cannot decide may give any. One thread at a time for each
 * viewer. */
#ifndef SZ_REQUIRE_EVAL_H
#define SZ_REQUIRE_EVAL_H

#include "visibility/decide/ruling.h"

sz_ruling sz_require_eval_rules(const sz_require_eval *eval,
                                const sz_require_tree *rules);

/* The same for what a handler or backend checks, once the route has admitted
 * the request. It finds the caller's login itself, and ignores eval->authn. */
sz_ruling sz_require_eval_in_handler(const sz_require_eval *route,
                                     const sz_require_tree *rules);

#endif
