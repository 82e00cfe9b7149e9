#include "authz/judge.h"

#define UNDECIDED (SZ_GRANTED | SZ_DENIED | SZ_NO_USER)
#define READS_LOGIN (SZ_READS_USER | SZ_READS_AUTH_TYPE)

static sz_answers judge_rule(const sz_judge *judge, const sz_rule *rule,
                             int within_all);

static sz_answers doubt(const sz_judge *judge, const sz_leaf *leaf,
                        sz_answers answers)
{
    judge->viewer->doubt = leaf->doubt;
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

static tally start_tally(int needs_all)
{
    return (tally){(needs_all ? SZ_DENIED : SZ_GRANTED) | SZ_FAILED, 0,
                   SZ_NEUTRAL};
}

static void count_in(tally *votes, sz_answers member)
{
    votes->settled |= member & votes->decisive;
    votes->open = combine(votes->open, member & ~votes->decisive);
}

static sz_answers judge_scope(const sz_judge *judge, const sz_section *policy)
{
    sz_world world = *judge->world;
    sz_judge inner = *judge;

    if (++inner.depth > SZ_MAX_POLICY_DEPTH) {
        judge->viewer->doubt = "a SezzleeGuard and a policy name each other";
        return UNDECIDED;
    }
    sz_world_add_settings(&world, policy, judge->viewer->pool);
    inner.world = &world;

    sz_answers answers = sz_judge_rules(&inner, policy->access.rules);

    return answers & SZ_NEUTRAL ? (answers & ~SZ_NEUTRAL) | SZ_DENIED : answers;
}

sz_answers sz_judge_guard(const sz_judge *judge, const sz_guard *guard)
{
    tally votes = start_tally(1);
    sz_answers admission = SZ_GRANTED;

    if (sz_identity_is_anonymous(judge->identity)
        && guard->anonymous != SZ_ANONYMOUS_YES) {
        admission = guard->anonymous == SZ_ANONYMOUS_NO
                        ? SZ_NO_USER
                        : SZ_NO_USER | SZ_GRANTED;
    }
    count_in(&votes, admission);
    for (int i = 0; i < guard->policies->nelts && votes.open; i++) {
        count_in(&votes, judge_scope(judge, sz_section_of_policy(guard, i)));
    }
    return votes.settled | votes.open;
}

static int reads_user(const sz_leaf *leaf, const sz_condition *condition)
{
    return (leaf->traits & (SZ_NEEDS_USER | SZ_ON_REQUEST))
           || (condition && (condition->reads & READS_LOGIN));
}

/* Only newer versions of mod_ssl name a type for a certificate's user, and only
 * some modules for a user whom they keep after an internal redirect. */
static int is_auth_type_unclear(const sz_judge *judge)
{
    const sz_identity *identity = judge->identity;

    return (identity->user && identity->type == SZ_AUTH_NONE)
           || (identity == judge->viewer->earlier_login
               && judge->world->auth_type != SZ_AUTH_BASIC);
}

static int can_ask(const sz_judge *judge, const sz_leaf *leaf,
                   const sz_condition *condition)
{
    const sz_identity *identity = judge->identity;

    if (identity->state == SZ_IDENTITY_UNKNOWN && reads_user(leaf, condition)) {
        return 0;
    }
    if ((leaf->traits & SZ_NEEDS_ENV)
        && sz_viewer_misses_env(judge->viewer, judge->hop, leaf->args)) {
        return 0;
    }
    if (condition && (condition->reads & SZ_READS_AUTH_TYPE)
        && is_auth_type_unclear(judge)) {
        return 0;
    }
    return leaf->kind != SZ_LEAF_UNDECIDED
           && !(condition && (condition->reads & SZ_READS_UNKNOWN))
           && (!(leaf->traits & SZ_NEEDS_BEARER)
               || (identity->type == SZ_AUTH_OAUTH20
                   && judge->world->auth_type == SZ_AUTH_OAUTH20));
}

static sz_answers judge_provider(const sz_judge *judge, const sz_leaf *leaf)
{
    const sz_condition *condition =
        leaf->condition ? sz_hop_pin(judge->hop, leaf->condition) : NULL;
    sz_pretence pretence = leaf->traits & SZ_IGNORES_CALLER
                               ? SZ_PRETEND_NOTHING
                               : judge->viewer->pretence;

    if (pretence == SZ_PRETEND_WORST) {
        return judge->is_negated ? SZ_GRANTED : SZ_DENIED;
    }
    judge->viewer->has_read_user |=
        (leaf->traits & SZ_NEEDS_USER)
        || (condition && (condition->reads & READS_LOGIN));
    if ((leaf->traits & SZ_NEEDS_USER)
        && judge->identity->state == SZ_IDENTITY_NONE) {
        return SZ_NO_USER;
    }
    if (!can_ask(judge, leaf, condition)) {
        /* An expression asks for a user only if it reads one. */
        return doubt(judge, leaf,
                     leaf->kind == SZ_LEAF_CONDITION && condition
                             && !(leaf->condition->reads & SZ_READS_USER)
                         ? SZ_GRANTED | SZ_DENIED
                         : UNDECIDED);
    }
    if (pretence != SZ_PRETEND_NOTHING) {
        return judge->is_negated ? SZ_DENIED : SZ_GRANTED;
    }

    authz_status status = sz_judge_ask(judge, leaf, condition);

    if (status == AUTHZ_GENERAL_ERROR
        || (unsigned)status > AUTHZ_DENIED_NO_USER) {
        return doubt(judge, leaf, UNDECIDED | SZ_FAILED);
    }
    return 1U << status;
}

static sz_answers judge_leaf(const sz_judge *judge, const sz_leaf *leaf)
{
    sz_viewer *viewer = judge->viewer;
    sz_answers answers;

    if (leaf->kind == SZ_LEAF_POLICY) {
        answers = judge_scope(judge, leaf->scope);
    }
    else if (leaf->kind == SZ_LEAF_DECLARED
             && viewer->pretence != SZ_PRETEND_WORST) {
        if (leaf->guard->anonymous == SZ_ANONYMOUS_UNKNOWN) {
            viewer->doubt = leaf->doubt;
        }
        answers = sz_judge_guard(judge, leaf->guard);
    }
    else if (leaf->traits & SZ_KEEPS_REQUEST) {
        sz_judge kept = *judge;

        kept.identity =
            viewer->earlier_login ? viewer->earlier_login : judge->identity;
        viewer->has_met_oauth2 = 1;
        answers = judge_provider(&kept, leaf);
    }
    else {
        answers = judge_provider(judge, leaf);
    }
    if ((answers == SZ_GRANTED) == judge->is_negated) {
        viewer->refusal = leaf->line;
    }
    else if ((leaf->traits & SZ_PROVES_IDENTITY) && answers == SZ_GRANTED) {
        *judge->is_proven = 1;
    }
    return answers;
}

static sz_answers judge_members(const sz_judge *judge, const sz_rule *container)
{
    tally votes = start_tally(container->needs_all);

    for (const sz_rule *at = container->first; at && votes.open;
         at = at->next) {
        count_in(&votes, judge_rule(judge, at, container->needs_all));
    }
    return votes.settled | votes.open;
}

static sz_answers judge_rule(const sz_judge *judge, const sz_rule *rule,
                             int within_all)
{
    sz_judge negated;

    if (!sz_hop_is_among(judge->hop, rule->methods)) {
        return within_all ? SZ_GRANTED : SZ_NEUTRAL;
    }
    if (rule->negated) {
        negated = *judge;
        negated.is_negated = !judge->is_negated;
        judge = &negated;
    }

    sz_answers answers =
        rule->leaf ? judge_leaf(judge, rule->leaf) : judge_members(judge, rule);

    if (!rule->negated) {
        return answers;
    }
    /* A negation can refuse, but never grant. */
    return (answers & SZ_FAILED) | (answers & SZ_GRANTED ? SZ_DENIED : 0)
           | (answers & (SZ_DENIED | SZ_NO_USER | SZ_NEUTRAL) ? SZ_NEUTRAL : 0);
}

sz_answers sz_judge_rules(const sz_judge *judge, const sz_rule *rules)
{
    return judge_rule(judge, rules, 1);
}
