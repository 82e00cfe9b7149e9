#include "visibility/decide/require_eval.h"

#define UNDECIDED (SZ_GRANTED | SZ_DENIED | SZ_NO_USER)
#define READS_LOGIN (SZ_READS_USER | SZ_READS_AUTH_TYPE)

static sz_answers eval_rule(const sz_require_eval *eval,
                            const sz_require_tree *rule, bool within_all);

static sz_answers doubt(const sz_require_eval *eval,
                        const sz_require_line *leaf, sz_answers answers)
{
    eval->viewer->doubt = leaf->doubt;
    return answers;
}

/* What a container's answers so far become with one more member's. Those that
 * settle the container are taken out before. */
static sz_answers combine(sz_answers so_far, sz_answers member)
{
    sz_answers plain = member & (SZ_GRANTED | SZ_DENIED);
    sz_answers result = member & SZ_NO_USER;

    if (member & SZ_NEUTRAL) {
        result |= so_far;
    }
    if (plain) {
        result |= (so_far & SZ_NO_USER) | (so_far & ~SZ_NO_USER ? plain : 0);
    }
    return result;
}

typedef struct {
    sz_answers decisive;
    sz_answers settled;
    sz_answers open;
} tally;

static tally start_tally(bool needs_all)
{
    return (tally){(needs_all ? SZ_DENIED : SZ_GRANTED) | SZ_FAILED, 0,
                   SZ_NEUTRAL};
}

static void count_in(tally *votes, sz_answers member)
{
    votes->settled |= member & votes->decisive;
    votes->open = combine(votes->open, member & ~votes->decisive);
}

static sz_answers eval_scope(const sz_require_eval *eval,
                             const sz_section *policy)
{
    sz_merged_config merged = *eval->merged;
    sz_require_eval inner = *eval;

    if (++inner.depth > SZ_MAX_POLICY_DEPTH) {
        eval->viewer->doubt = "a SezzleeGuard and a policy name each other";
        return UNDECIDED;
    }
    sz_merged_config_add_settings(&merged, policy, eval->viewer->pool);
    inner.merged = &merged;

    sz_answers answers = sz_require_eval_rules(&inner, policy->access.rules);

    return answers & SZ_NEUTRAL ? (answers & ~SZ_NEUTRAL) | SZ_DENIED : answers;
}

sz_answers sz_require_eval_guard(const sz_require_eval *eval,
                                 const sz_guard *guard)
{
    tally votes = start_tally(true);
    sz_answers admission = SZ_GRANTED;

    if (sz_authn_is_anonymous(eval->authn)
        && guard->anonymous != SZ_ANONYMOUS_YES) {
        admission = guard->anonymous == SZ_ANONYMOUS_NO
                        ? SZ_NO_USER
                        : SZ_NO_USER | SZ_GRANTED;
    }
    count_in(&votes, admission);
    for (int i = 0; i < guard->policies->nelts && votes.open; i++) {
        count_in(&votes, eval_scope(eval, sz_section_of_policy(guard, i)));
    }
    return votes.settled | votes.open;
}

static bool reads_user(const sz_require_line *leaf, const sz_expr *condition)
{
    return (leaf->traits & (SZ_PROVIDER_NEEDS_USER | SZ_PROVIDER_NEEDS_GUARD))
           || (condition && (condition->reads & READS_LOGIN));
}

/* Only newer versions of mod_ssl name a type for a certificate's user, and only
 * some modules for a user whom they keep after an internal redirect. */
static bool is_auth_type_unclear(const sz_require_eval *eval)
{
    const sz_authn *authn = eval->authn;

    return (authn->user && authn->type == SZ_AUTH_NONE)
           || (authn == eval->viewer->earlier_login
               && eval->merged->auth_type != SZ_AUTH_BASIC);
}

static bool can_ask(const sz_require_eval *eval, const sz_require_line *leaf,
                    const sz_expr *condition)
{
    const sz_authn *authn = eval->authn;

    if (authn->state == SZ_AUTHN_UNKNOWN && reads_user(leaf, condition)) {
        return false;
    }
    if ((leaf->traits & SZ_PROVIDER_NEEDS_ENV)
        && sz_viewer_misses_env(eval->viewer, eval->check, leaf->args)) {
        return false;
    }
    if (condition && (condition->reads & SZ_READS_AUTH_TYPE)
        && is_auth_type_unclear(eval)) {
        return false;
    }
    return leaf->kind != SZ_REQUIRE_UNDECIDED
           && !(condition && (condition->reads & SZ_READS_UNKNOWN))
           && (!(leaf->traits & SZ_PROVIDER_NEEDS_BEARER)
               || (authn->type == SZ_AUTH_OAUTH20
                   && eval->merged->auth_type == SZ_AUTH_OAUTH20));
}

static sz_answers eval_provider(const sz_require_eval *eval,
                                const sz_require_line *leaf)
{
    const sz_expr *condition =
        leaf->condition ? sz_access_check_bind(eval->check, leaf->condition)
                        : NULL;
    sz_pretence pretence = leaf->traits & SZ_PROVIDER_IGNORES_CALLER
                               ? SZ_PRETEND_NOTHING
                               : eval->viewer->pretence;

    if (pretence == SZ_PRETEND_WORST) {
        return eval->is_negated ? SZ_GRANTED : SZ_DENIED;
    }
    eval->viewer->has_read_user |=
        (leaf->traits & SZ_PROVIDER_NEEDS_USER)
        || (condition && (condition->reads & READS_LOGIN));
    if ((leaf->traits & SZ_PROVIDER_NEEDS_USER)
        && eval->authn->state == SZ_AUTHN_NONE) {
        return SZ_NO_USER;
    }
    if (!can_ask(eval, leaf, condition)) {
        /* An expression asks for a user only if it reads one. */
        return doubt(eval, leaf,
                     leaf->kind == SZ_REQUIRE_CONDITION && condition
                             && !(leaf->condition->reads & SZ_READS_USER)
                         ? SZ_GRANTED | SZ_DENIED
                         : UNDECIDED);
    }
    if (pretence != SZ_PRETEND_NOTHING) {
        return eval->is_negated ? SZ_DENIED : SZ_GRANTED;
    }

    authz_status status = sz_require_eval_ask(eval, leaf, condition);

    if (status == AUTHZ_GENERAL_ERROR
        || (unsigned)status > AUTHZ_DENIED_NO_USER) {
        return doubt(eval, leaf, UNDECIDED | SZ_FAILED);
    }
    return 1U << status;
}

static sz_answers eval_leaf(const sz_require_eval *eval,
                            const sz_require_line *leaf)
{
    sz_viewer *viewer = eval->viewer;
    sz_answers answers;

    if (leaf->kind == SZ_REQUIRE_POLICY) {
        answers = eval_scope(eval, leaf->scope);
    }
    else if (leaf->kind == SZ_REQUIRE_DECLARED
             && viewer->pretence != SZ_PRETEND_WORST) {
        if (leaf->guard->anonymous == SZ_ANONYMOUS_UNKNOWN) {
            viewer->doubt = leaf->doubt;
        }
        answers = sz_require_eval_guard(eval, leaf->guard);
    }
    else if (leaf->traits & SZ_PROVIDER_KEEPS_REQUEST) {
        sz_require_eval kept = *eval;

        kept.authn =
            viewer->earlier_login ? viewer->earlier_login : eval->authn;
        viewer->has_met_oauth2 = true;
        answers = eval_provider(&kept, leaf);
    }
    else {
        answers = eval_provider(eval, leaf);
    }
    if ((answers == SZ_GRANTED) == eval->is_negated) {
        viewer->refusal = leaf->line;
    }
    else if ((leaf->traits & SZ_PROVIDER_PROVES_IDENTITY)
             && answers == SZ_GRANTED) {
        *eval->is_proven = 1;
    }
    return answers;
}

static sz_answers eval_members(const sz_require_eval *eval,
                               const sz_require_tree *container)
{
    tally votes = start_tally(container->needs_all);

    for (const sz_require_tree *at = container->first; at && votes.open;
         at = at->next) {
        count_in(&votes, eval_rule(eval, at, container->needs_all));
    }
    return votes.settled | votes.open;
}

static sz_answers eval_rule(const sz_require_eval *eval,
                            const sz_require_tree *rule, bool within_all)
{
    sz_require_eval negated;

    if (!sz_access_check_is_among(eval->check, rule->methods)) {
        return within_all ? SZ_GRANTED : SZ_NEUTRAL;
    }
    if (rule->negated) {
        negated = *eval;
        negated.is_negated = !eval->is_negated;
        eval = &negated;
    }

    sz_answers answers =
        rule->leaf ? eval_leaf(eval, rule->leaf) : eval_members(eval, rule);

    if (!rule->negated) {
        return answers;
    }
    /* A negation can refuse, but never grant. */
    return (answers & SZ_FAILED) | (answers & SZ_GRANTED ? SZ_DENIED : 0)
           | (answers & (SZ_DENIED | SZ_NO_USER | SZ_NEUTRAL) ? SZ_NEUTRAL : 0);
}

sz_answers sz_require_eval_rules(const sz_require_eval *eval,
                                 const sz_require_tree *rules)
{
    return eval_rule(eval, rules, true);
}
