/* What Require rules may answer, with the reasons. Safe from any thread. */
#ifndef SZ_RULING_H
#define SZ_RULING_H

#include "visibility/decide/viewer.h"

/* A set of authz_status. */
typedef unsigned sz_answers;

#define SZ_GRANTED (1U << AUTHZ_GRANTED)
#define SZ_DENIED (1U << AUTHZ_DENIED)
#define SZ_NO_USER (1U << AUTHZ_DENIED_NO_USER)
#define SZ_NEUTRAL (1U << AUTHZ_NEUTRAL)
#define SZ_FAILED (1U << AUTHZ_GENERAL_ERROR)
#define SZ_ANY_ANSWER (SZ_GRANTED | SZ_DENIED | SZ_NO_USER)

/* Why listing cannot decide, for the operator. */
typedef struct {
    const char *cause; /* NULL when there is no doubt */
    const char *fix;   /* NULL when nothing can be done */
} sz_doubt;

/* What stands against the caller, for the operator. */
typedef struct {
    const char *line; /* NULL for nothing */
    const char *note; /* such as a file that is missing; or NULL */
    /* Of the alternatives to `line`, which refuse too. */
    const char *first_alternative;
    int alternative_count;
} sz_refusal;

typedef struct {
    sz_answers answers;
    bool has_read_user;
    bool is_proven;        /* by a certificate, or by the backend's word */
    bool has_kept_request; /* see SZ_PROVIDER_KEEPS_REQUEST */
    sz_doubt doubt;
    sz_refusal refusal;
} sz_ruling;

/* Where, and for whom, rules are evaluated. */
typedef struct {
    sz_viewer *viewer;
    const sz_access_check *check;
    const sz_merged_config *merged;
    sz_authn *authn;
    sz_authn *earlier_login; /* before an internal redirect; or NULL */
    bool has_handler_guard;  /* which stands in for unchecked scopes */
    bool is_negated;
    int depth; /* of policies */
} sz_require_eval;

static const sz_doubt sz_out_of_time = {
    "time ran out before it was decided",
    "look for a slow directory, database or password hash"};

#endif
