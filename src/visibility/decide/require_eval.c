#include "visibility/decide/require_eval.h"

#include "visibility/decide/authn.h"
#include "visibility/decide/granted_scopes.h"
#include "visibility/decide/require_ask.h"
#include "visibility/decide/route_config.h"

#define READS_LOGIN (SZ_READS_USER | SZ_READS_AUTH_TYPE)

static sz_ruling eval_rule(const sz_require_eval *eval,
                           const sz_require_tree *rule, bool within_all);

static sz_doubt doubt_of(const sz_require_line *leaf)
{
    return (sz_doubt){leaf->doubt, leaf->fix};
}

static bool is_certain(sz_answers answers)
{
    return !(answers & (answers - 1));
}

/* Whether the answers count for the caller, where the rule stands. */
static bool is_in_favour(const sz_require_eval *eval, sz_answers answers)
{
    return (answers == SZ_GRANTED) != eval->is_negated;
}

/* Of several reasons, the last is told. */
static void take_reasons(sz_ruling *ruling, const sz_ruling *part)
{
    ruling->has_read_user |= part->has_read_user;
    ruling->is_proven |= part->is_proven;
    ruling->has_kept_request |= part->has_kept_request;
    if (part->doubt.cause) {
        ruling->doubt = part->doubt;
    }
    if (part->refusal.line) {
        ruling->refusal = part->refusal;
    }
}

/* The members of a container so far. */
typedef struct {
    sz_answers decisive; /* those that end the evaluation */
    sz_answers settled;  /* the decisive ones that a member may have given */
    sz_answers open;     /* what the container has if none has */
    int refusal_count;
    const char *first_refusal;
    sz_ruling reasons;
} tally;

static tally start_tally(bool needs_all)
{
    return (tally){.decisive = (needs_all ? SZ_DENIED : SZ_GRANTED) | SZ_FAILED,
                   .open = SZ_NEUTRAL};
}

/* As the loop of apply_authz_sections(): a neutral member changes nothing, and
 * once a member has asked for a user, that stays the answer. */
static sz_answers combine(sz_answers so_far, sz_answers member)
{
    sz_answers plain = member & (SZ_GRANTED | SZ_DENIED);
    sz_answers result = member & SZ_NO_USER;

    if (member & SZ_NEUTRAL) {
        result |= so_far;
    }
    if (plain && (so_far & SZ_NO_USER)) {
        result |= SZ_NO_USER;
    }
    if (so_far & ~SZ_NO_USER) {
        result |= plain;
    }
    return result;
}

static void count_in(tally *votes, sz_ruling member)
{
    votes->settled |= member.answers & votes->decisive;
    votes->open = combine(votes->open, member.answers & ~votes->decisive);
    if (member.refusal.line && ++votes->refusal_count == 1) {
        votes->first_refusal = member.refusal.line;
    }
    take_reasons(&votes->reasons, &member);
}

static sz_ruling end_tally(const tally *votes)
{
    sz_ruling ruling = votes->reasons;

    ruling.answers = votes->settled | votes->open;
    if (is_certain(ruling.answers)) {
        ruling.doubt = (sz_doubt){0};
    }
    return ruling;
}

/* As check_policy() in authz/policy.c. */
static sz_ruling eval_policy(const sz_require_eval *eval,
                             const sz_section *policy)
{
    sz_merged_config merged = *eval->merged;
    sz_require_eval inner = *eval;

    if (++inner.depth > SZ_MAX_POLICY_DEPTH) {
        return (sz_ruling){
            .answers = SZ_ANY_ANSWER,
            .doubt = {"a SezzleeGuard and a policy name each other",
                      "take that policy out of the guard"}};
    }
    sz_merged_config_add_settings(&merged, policy, eval->viewer->pool);
    inner.merged = &merged;

    sz_ruling ruling = sz_require_eval_rules(&inner, policy->access.rules);

    if (ruling.answers & SZ_NEUTRAL) {
        ruling.answers = (ruling.answers & ~SZ_NEUTRAL) | SZ_DENIED;
    }
    return ruling;
}

static sz_ruling eval_declared(const sz_require_eval *eval,
                               const sz_require_line *leaf)
{
    const sz_guard *guard = leaf->guard;
    tally votes = start_tally(true);
    sz_ruling admission = {.answers = SZ_GRANTED};

    if (sz_authn_is_anonymous(eval->authn)) {
        if (guard->anonymous == SZ_ANONYMOUS_NO) {
            admission.answers = SZ_NO_USER;
        }
        else if (guard->anonymous == SZ_ANONYMOUS_UNKNOWN) {
            admission = (sz_ruling){.answers = SZ_NO_USER | SZ_GRANTED,
                                    .doubt = doubt_of(leaf)};
        }
    }
    count_in(&votes, admission);
    for (int i = 0; i < guard->policies->nelts && votes.open; i++) {
        count_in(&votes, eval_policy(eval, sz_section_of_policy(guard, i)));
    }
    return end_tally(&votes);
}

/* Only newer versions of mod_ssl name a type for a certificate's user, and only
 * some modules for a user whom they keep after an internal redirect. */
static bool is_auth_type_unclear(const sz_require_eval *eval)
{
    const sz_authn *authn = eval->authn;
    const sz_auth_traits *auth = eval->merged->auth;

    return (authn->user && !authn->auth)
           || (authn == eval->earlier_login && !sz_auth_is(auth, "Basic"));
}

static bool lacks_what_provider_needs(const sz_require_eval *eval,
                                      const sz_require_line *leaf)
{
    unsigned traits = leaf->traits;

    if (traits & SZ_PROVIDER_NEEDS_ENV) {
        return sz_route_config_misses_env(eval->viewer, eval->check,
                                          leaf->args);
    }
    if (traits & SZ_PROVIDER_NEEDS_BEARER) {
        return !sz_auth_is(eval->authn->auth, "oauth20")
               || !sz_auth_is(eval->merged->auth, "oauth20");
    }
    if (traits & SZ_PROVIDER_READS_REALM) {
        return (eval->merged->flags & SZ_ACCESS_REALM_VARIES) != 0;
    }
    return (traits & SZ_PROVIDER_NEEDS_SERVER) && eval->viewer->persona
           && ap_state_query(AP_SQ_RUN_MODE) == AP_SQ_RM_CONFIG_TEST;
}

static bool can_ask(const sz_require_eval *eval, const sz_require_line *leaf,
                    unsigned reads)
{
    bool may_read_user =
        (leaf->traits & (SZ_PROVIDER_NEEDS_USER | SZ_PROVIDER_NEEDS_GUARD))
        || (reads & READS_LOGIN);

    if (leaf->kind == SZ_REQUIRE_UNDECIDED || (reads & SZ_READS_UNKNOWN)) {
        return false;
    }
    if (may_read_user && eval->authn->state == SZ_AUTHN_UNKNOWN) {
        return false;
    }
    if ((reads & SZ_READS_AUTH_TYPE) && is_auth_type_unclear(eval)) {
        return false;
    }
    return !lacks_what_provider_needs(eval, leaf);
}

static sz_answers answers_of_provider(const sz_require_eval *eval,
                                      const sz_require_line *leaf,
                                      const sz_expr *condition)
{
    if ((leaf->traits & SZ_PROVIDER_NEEDS_USER)
        && eval->authn->state == SZ_AUTHN_NONE) {
        return SZ_NO_USER;
    }
    if (!can_ask(eval, leaf, condition ? condition->reads : 0)) {
        /* An expression asks for a user only if it reads one. */
        bool never_asks = leaf->kind == SZ_REQUIRE_CONDITION
                          && !(leaf->condition->reads & SZ_READS_USER);

        return never_asks ? SZ_GRANTED | SZ_DENIED : SZ_ANY_ANSWER;
    }
    /* The best caller gets the answer that suits them. */
    if (!eval->viewer->r && !(leaf->traits & SZ_PROVIDER_IGNORES_CALLER)) {
        return eval->is_negated ? SZ_DENIED : SZ_GRANTED;
    }

    authz_status status = sz_require_ask(eval, leaf, condition);

    if (status == AUTHZ_GENERAL_ERROR
        || (unsigned)status > AUTHZ_DENIED_NO_USER) {
        return SZ_ANY_ANSWER | SZ_FAILED;
    }
    return 1U << status;
}

static sz_ruling eval_provider(const sz_require_eval *eval,
                               const sz_require_line *leaf)
{
    const sz_expr *condition =
        leaf->condition ? sz_access_check_bind(eval->check, leaf->condition)
                        : NULL;
    sz_ruling ruling = {.answers = answers_of_provider(eval, leaf, condition),
                        .has_read_user =
                            (leaf->traits & SZ_PROVIDER_NEEDS_USER)
                            || (condition && (condition->reads & READS_LOGIN))};

    if (!is_certain(ruling.answers)) {
        bool is_late = (ruling.answers & SZ_FAILED) && eval->viewer->is_late;

        ruling.doubt = is_late ? sz_out_of_time : doubt_of(leaf);
    }
    else if (leaf->kind == SZ_REQUIRE_GROUP && ruling.answers == SZ_DENIED
             && eval->viewer->r) {
        ruling.refusal.note = sz_require_group_fault(eval, leaf);
    }
    ruling.is_proven = (leaf->traits & SZ_PROVIDER_PROVES_IDENTITY)
                       && ruling.answers == SZ_GRANTED && !eval->is_negated;
    return ruling;
}

static sz_ruling eval_on_kept_request(const sz_require_eval *eval,
                                      const sz_require_line *leaf)
{
    sz_require_eval kept = *eval;

    if (eval->earlier_login) {
        kept.authn = eval->earlier_login;
    }

    sz_ruling ruling = eval_provider(&kept, leaf);

    ruling.has_kept_request = true;
    return ruling;
}

static sz_ruling eval_by_kind(const sz_require_eval *eval,
                              const sz_require_line *leaf)
{
    switch (leaf->kind) {
    case SZ_REQUIRE_POLICY:
        return eval_policy(eval, leaf->scope);
    case SZ_REQUIRE_DECLARED:
        return eval_declared(eval, leaf);
    case SZ_REQUIRE_SCOPE:
        return sz_granted_scopes_ask(eval->viewer, leaf);
    case SZ_REQUIRE_UNCHECKED:
        return eval->has_handler_guard
                   ? (sz_ruling){.answers = SZ_GRANTED}
                   : (sz_ruling){.answers = SZ_GRANTED | SZ_DENIED,
                                 .doubt = doubt_of(leaf)};
    default:
        return leaf->traits & SZ_PROVIDER_KEEPS_REQUEST
                   ? eval_on_kept_request(eval, leaf)
                   : eval_provider(eval, leaf);
    }
}

static sz_ruling eval_leaf(const sz_require_eval *eval,
                           const sz_require_line *leaf)
{
    sz_ruling ruling = eval_by_kind(eval, leaf);

    if (is_in_favour(eval, ruling.answers)) {
        ruling.refusal = (sz_refusal){0};
    }
    else {
        ruling.refusal.line = leaf->line;
        if (eval->is_negated) {
            ruling.refusal.note = "the caller matches it, and must not";
        }
    }
    return ruling;
}

static sz_ruling eval_members(const sz_require_eval *eval,
                              const sz_require_tree *container)
{
    tally votes = start_tally(container->needs_all);

    for (const sz_require_tree *at = container->first; at && votes.open;
         at = at->next) {
        count_in(&votes, eval_rule(eval, at, container->needs_all));
    }

    sz_ruling ruling = end_tally(&votes);

    if (is_in_favour(eval, ruling.answers)) {
        ruling.refusal = (sz_refusal){0};
    }
    else if (!container->needs_all && votes.refusal_count > 1) {
        ruling.refusal.first_alternative = votes.first_refusal;
        ruling.refusal.alternative_count = votes.refusal_count - 1;
    }
    return ruling;
}

/* A negation can refuse, but never grant. */
static sz_answers negate(sz_answers answers)
{
    sz_answers result = answers & SZ_FAILED;

    if (answers & SZ_GRANTED) {
        result |= SZ_DENIED;
    }
    if (answers & (SZ_DENIED | SZ_NO_USER | SZ_NEUTRAL)) {
        result |= SZ_NEUTRAL;
    }
    return result;
}

/* As apply_authz_sections(). */
static sz_ruling eval_rule(const sz_require_eval *eval,
                           const sz_require_tree *rule, bool within_all)
{
    sz_require_eval negated;

    if (!sz_access_check_is_among(eval->check, rule->methods)) {
        return (sz_ruling){.answers = within_all ? SZ_GRANTED : SZ_NEUTRAL};
    }
    if (rule->negated) {
        negated = *eval;
        negated.is_negated = !eval->is_negated;
        eval = &negated;
    }

    sz_ruling ruling =
        rule->leaf ? eval_leaf(eval, rule->leaf) : eval_members(eval, rule);

    if (rule->negated) {
        ruling.answers = negate(ruling.answers);
    }
    return ruling;
}

sz_ruling sz_require_eval_rules(const sz_require_eval *eval,
                                const sz_require_tree *rules)
{
    return eval_rule(eval, rules, true);
}

/* A handler knows the caller by the route's authentication or, failing that,
 * by the endpoint's: both protect one resource. */
static sz_merged_config config_of_handler(sz_viewer *viewer,
                                          const sz_merged_config *route)
{
    const sz_merged_config *own = sz_route_config_of_endpoint(viewer);
    sz_merged_config merged = route->auth || !own ? *route : *own;

    if (route->group_file) {
        merged.group_file = route->group_file;
        merged.settings[SZ_SETTING_GROUP_FILE] =
            route->settings[SZ_SETTING_GROUP_FILE];
    }
    return merged;
}

sz_ruling sz_require_eval_in_handler(const sz_require_eval *route,
                                     const sz_require_tree *rules)
{
    sz_viewer *viewer = route->viewer;
    sz_require_eval eval = *route;

    eval.authn = sz_authn_at_first(viewer, route->merged);

    sz_ruling anonymous = sz_require_eval_rules(&eval, rules);

    /* Unlike httpd, a handler knows the user before it tries any rule: one
     * that admits nobody in particular may still shut this user out. */
    if (!(anonymous.has_read_user || (anonymous.answers & SZ_NO_USER))
        || eval.authn->state == SZ_AUTHN_KNOWN) {
        return anonymous;
    }

    sz_merged_config merged = config_of_handler(viewer, route->merged);
    sz_authn *authn = merged.auth ? sz_authn_log_in(viewer, eval.check, &merged)
                                  : sz_authn_at_first(viewer, &merged);

    eval.merged = &merged;
    eval.authn = authn;
    if (authn->state == SZ_AUTHN_KNOWN && !sz_authn_is_anonymous(authn)) {
        sz_ruling known = sz_require_eval_rules(&eval, rules);

        known.is_proven = true;
        return known;
    }

    bool has_wrong_credentials = route->merged->auth
                                 && authn->state == SZ_AUTHN_REFUSED
                                 && authn->was_presented;

    if (viewer->r
        && (has_wrong_credentials || !sz_viewer_may_have_credentials(viewer))) {
        return anonymous;
    }
    eval.authn = &viewer->somebody;

    sz_ruling either = sz_require_eval_rules(&eval, rules);

    either.answers |= anonymous.answers;
    take_reasons(&either, &anonymous);
    if (!is_certain(either.answers)) {
        either.doubt = (sz_doubt){
            apr_pstrcat(
                viewer->pool,
                either.refusal.line ? either.refusal.line : "a backend's rule",
                ": httpd cannot tell whether the caller meets it", NULL),
            "authenticate in httpd, on the route or on the endpoint"};
    }
    return either;
}
