#include "visibility/decide/decide.h"

#include "visibility/decide/access_phases.h"
#include "visibility/decide/require_eval.h"
#include "visibility/decide/stand_in.h"

/* A branch, as far as it has been followed. */
typedef struct {
    sz_viewer *viewer;
    sz_decision decision;
    const sz_access_check *check; /* the last that admitted; else NULL */
    sz_passage passage;           /* through that check */
    unsigned certain;             /* of any check so far */
} progress;

static bool meets(sz_viewer *viewer, const sz_expr *condition)
{
    return sz_stand_in_test(viewer, viewer->gates->own_check, condition)
           == SZ_ALWAYS;
}

bool sz_branch_is_open(sz_viewer *viewer, const sz_branch *branch)
{
    /* The best caller avoids whatever refuses or diverts only some callers. */
    if (!viewer->r) {
        return !branch->premise_count || branch->ending == SZ_ENDS_SERVED
               || branch->ending == SZ_ENDS_UNREAD;
    }
    for (int i = 0; i < branch->premise_count; i++) {
        const sz_premise *premise = &branch->premises[i];

        if (meets(viewer, premise->condition) != (bool)premise->is_met) {
            return false;
        }
    }
    return true;
}

bool sz_exit_is_open(sz_viewer *viewer, const sz_exit *exit)
{
    return !exit->condition || (viewer->r && meets(viewer, exit->condition));
}

const sz_require_tree *sz_gate_scopes(const sz_viewer *viewer,
                                      const sz_gate *gate)
{
    return viewer->scopes ? viewer->scopes->rules_of[gate->tool->id] : NULL;
}

static void end_unserved(progress *at, sz_ending ending, const char *reason)
{
    if (ending == SZ_ENDS_REFUSED) {
        sz_decision_refuse(&at->decision, (sz_refusal){.line = reason});
    }
    else {
        sz_decision_lose_sight(&at->decision, at->viewer->gates,
                               sz_doubt_of_route(reason));
    }
}

/* Those that lie after `check_count` checks. Returns whether any request may
 * get past them. */
static bool pass_exits(progress *at, const sz_branch *branch, int check_count)
{
    for (int i = 0; i < branch->exit_count; i++) {
        const sz_exit *exit = &branch->exits[i];

        if (exit->check_count == check_count
            && sz_exit_is_open(at->viewer, exit)) {
            end_unserved(at, exit->ending, exit->reason);
            if (exit->is_certain) {
                return false;
            }
        }
    }
    return true;
}

/* Returns whether it may admit any request. */
static bool pass_check(progress *at, const sz_access_check *check)
{
    sz_passage passage = sz_access_phases_run(&(sz_hop){
        at->viewer, check, at->check, at->check ? &at->passage : NULL});

    sz_decision_add(&at->decision, &passage.decision);
    if (!passage.admitter) {
        return false;
    }
    at->check = check;
    at->passage = passage;
    at->certain |= passage.certain;
    return true;
}

/* Returns whether any request may get to the end of the branch. */
static bool pass_branch(progress *at, const sz_branch *branch)
{
    for (int i = 0; i < branch->check_count; i++) {
        if (!pass_exits(at, branch, i) || !pass_check(at, branch->checks[i])) {
            return false;
        }
    }
    return pass_exits(at, branch, branch->check_count);
}

static sz_ruling eval_scopes(const progress *at, const sz_require_tree *scopes)
{
    static const sz_merged_config no_config;
    sz_require_eval eval = {
        .viewer = at->viewer,
        .check = at->check ? at->check : at->viewer->gates->own_check,
        .merged = at->check ? at->passage.admitter : &no_config,
        .has_handler_guard = (at->certain & SZ_MET_A_GUARD) != 0};
    sz_ruling ruling = sz_require_eval_in_handler(&eval, scopes);

    if (ruling.has_read_user && at->passage.settings_differ) {
        ruling.answers = SZ_GRANTED | SZ_DENIED;
    }
    return ruling;
}

/* The backend's own check. Returns whether it may admit the request. */
static bool pass_scopes(progress *at, const sz_require_tree *scopes)
{
    sz_ruling ruling = eval_scopes(at, scopes);

    if (ruling.is_proven) {
        at->certain |= SZ_MET_A_RULE | SZ_WAS_VOUCHED_FOR;
    }
    if (ruling.answers != SZ_GRANTED) {
        sz_decision_add(&at->decision,
                        &(sz_decision){.outcomes = SZ_MAY_BE_REFUSED
                                                   | SZ_HANDLER_MAY_REFUSE,
                                       .doubt = ruling.doubt,
                                       .refusal = ruling.refusal});
    }
    else if (ruling.is_proven) {
        at->decision.outcomes |= SZ_HANDLER_IS_DECLARED;
    }
    return (ruling.answers & SZ_GRANTED) != 0;
}

static void arrive(progress *at, const sz_gate *gate)
{
    sz_decision *decision = &at->decision;
    sz_doubt known = decision->doubt;

    if (!(at->certain & SZ_MET_A_RULE)) {
        sz_decision_doubt(
            decision,
            (sz_doubt){"no access rule applies",
                       "declare one, if only \"Require all granted\""});
    }
    else if (gate->needs_credentials && !(at->certain & SZ_WAS_VOUCHED_FOR)) {
        sz_decision_doubt(
            decision,
            (sz_doubt){
                "the document asks for credentials that httpd does not check",
                "declare the backend's check with SezzleeHandlerGuard"});
    }
    else {
        decision->outcomes |= SZ_MAY_BE_ADMITTED;
    }
    /* Settling that one may settle these too. */
    if (known.cause) {
        decision->doubt = known;
    }
}

static sz_decision follow(sz_viewer *viewer, const sz_gate *gate,
                          const sz_branch *branch)
{
    const sz_require_tree *scopes = sz_gate_scopes(viewer, gate);
    progress at = {.viewer = viewer};
    bool gets_through = pass_branch(&at, branch);

    if (gets_through && branch->ending == SZ_ENDS_SERVED) {
        if (!scopes || pass_scopes(&at, scopes)) {
            arrive(&at, gate);
        }
        return at.decision;
    }
    if (gets_through) {
        end_unserved(&at, branch->ending, branch->reason);
    }
    /* A probe may yet find the way, but stops short of the backend. */
    if (scopes && (at.decision.outcomes & SZ_IS_IN_DOUBT)
        && eval_scopes(&at, scopes).answers != SZ_GRANTED) {
        at.decision.outcomes |= SZ_HANDLER_MAY_REFUSE;
    }
    return at.decision;
}

static sz_decision follow_all(sz_viewer *viewer, const sz_gate *gate, int first,
                              int count)
{
    sz_decision decision = {0};

    for (int i = first; i < first + count; i++) {
        if (sz_branch_is_open(viewer, gate->branches[i])) {
            sz_decision part = follow(viewer, gate, gate->branches[i]);

            sz_decision_add(&decision, &part);
        }
    }
    return decision;
}

sz_decision sz_decide(sz_viewer *viewer, const sz_gate *gate)
{
    sz_decision decision = follow_all(viewer, gate, 0, gate->branch_count);

    if (gate->odd_count && sz_verdict_of(decision.outcomes) == SZ_DENY) {
        decision.outcomes |=
            follow_all(viewer, gate, gate->branch_count, gate->odd_count)
                .outcomes;
        decision.doubt =
            (sz_doubt){"it is refused, unless an argument has an unusual value",
                       "let the refusal cover those values too"};
    }
    return decision;
}

sz_decision sz_decide_endpoint(sz_viewer *viewer)
{
    progress at = {.viewer = viewer};

    if (pass_check(&at, viewer->gates->own_check)) {
        at.decision.outcomes |= SZ_MAY_BE_ADMITTED;
    }
    return at.decision;
}
