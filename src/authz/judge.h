/* Evaluates Require rules as mod_authz_core does, but for a set of answers: a
 * line that listing cannot decide may give any. One thread at a time. */
#ifndef SZ_AUTHZ_JUDGE_H
#define SZ_AUTHZ_JUDGE_H

#include "authz/viewer.h"

/* A set of authz_status. */
typedef unsigned sz_answers;

#define SZ_GRANTED (1U << AUTHZ_GRANTED)
#define SZ_DENIED (1U << AUTHZ_DENIED)
#define SZ_NO_USER (1U << AUTHZ_DENIED_NO_USER)
#define SZ_NEUTRAL (1U << AUTHZ_NEUTRAL)
#define SZ_FAILED (1U << AUTHZ_GENERAL_ERROR)

typedef struct {
    sz_viewer *viewer;
    const sz_hop *hop;
    const sz_world *world;
    sz_identity *identity;
    int *is_proven; /* set when a rule is met by a client certificate */
    int is_negated;
    int depth; /* of policies */
} sz_judge;

sz_answers sz_judge_rules(const sz_judge *judge, const sz_rule *rules);

/* What a declared guard would answer. */
sz_answers sz_judge_guard(const sz_judge *judge, const sz_guard *guard);

/* The answer of a provider that listing may run. In provider.c. */
authz_status sz_judge_ask(const sz_judge *judge, const sz_leaf *leaf,
                          const sz_condition *condition);

#endif
