/* Evaluates Require rules as mod_authz_core does, but for a set of answers: a
 * line that listing cannot decide may give any. One thread at a time. */
#ifndef SZ_REQUIRE_EVAL_H
#define SZ_REQUIRE_EVAL_H

#include "visibility/decide/stand_in.h"

/* A set of authz_status. */
typedef unsigned sz_answers;

#define SZ_GRANTED (1U << AUTHZ_GRANTED)
#define SZ_DENIED (1U << AUTHZ_DENIED)
#define SZ_NO_USER (1U << AUTHZ_DENIED_NO_USER)
#define SZ_NEUTRAL (1U << AUTHZ_NEUTRAL)
#define SZ_FAILED (1U << AUTHZ_GENERAL_ERROR)

typedef struct {
    sz_viewer *viewer;
    const sz_access_check *check;
    const sz_merged_config *merged;
    sz_authn *authn;
    int *is_proven; /* set when a rule is met by a client certificate */
    bool is_negated;
    int depth; /* of policies */
} sz_require_eval;

sz_answers sz_require_eval_rules(const sz_require_eval *eval,
                                 const sz_require_tree *rules);

/* What a declared guard would answer. */
sz_answers sz_require_eval_guard(const sz_require_eval *eval,
                                 const sz_guard *guard);

/* The answer of a provider that listing may run. In provider.c. */
authz_status sz_require_eval_ask(const sz_require_eval *eval,
                                 const sz_require_line *leaf,
                                 const sz_expr *condition);

#endif
