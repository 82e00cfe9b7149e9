#include "visibility/decide/decide.h"

#include "http_request.h"
#include "http_ssl.h"

#include "httpd/hook.h"
#include "visibility/decide/require_eval.h"

#define PASSES 1U
#define FAILS 2U

/* What is so of every request that an access check admits. */
#define MET_A_RULE 1U
#define WAS_VOUCHED_FOR 2U /* authenticated, or left to a declared handler */

#define ANY_IFS (~(apr_uint64_t)0)

/* A branch, as far as it has been followed. */
typedef struct {
    sz_viewer *viewer;
    const sz_access_check *check;
    sz_possibilities possibilities;
    bool admitted; /* by this access check */
    apr_uint64_t
        taken_ifs; /* of the merged configurations that admitted, or ANY_IFS */
    unsigned certain; /* of this access check */
    sz_authn *login;  /* of all that this access check admits; NULL for none */
    bool oauth2_looks_back; /* at a request before this access check's */
} passage;

static void doubt(passage *way, const char *reason)
{
    way->possibilities |= SZ_IS_IN_DOUBT;
    way->viewer->doubt = reason;
}

/* A doubt that hides which handler guards the request would meet. */
static void lose_sight(passage *way, const char *reason)
{
    doubt(way, reason);
    if (way->viewer->gates->has_handler_guard || sz_guard_any_for_handler()) {
        way->possibilities |= SZ_HANDLER_MAY_REFUSE;
    }
}

static void refuse(passage *way, const char *reason)
{
    way->possibilities |= SZ_MAY_BE_REFUSED;
    way->viewer->refusal = reason ? reason : way->viewer->refusal;
}

static sz_answers eval_guard(const passage *way, const sz_merged_config *merged,
                             sz_authn *authn, const sz_guard *guard)
{
    int is_proven;

    return sz_require_eval_guard(&(sz_require_eval){.viewer = way->viewer,
                                                    .check = way->check,
                                                    .merged = merged,
                                                    .authn = authn,
                                                    .is_proven = &is_proven},
                                 guard);
}

/* A handler knows the caller by the route's authentication or, failing that,
 * by the endpoint's: both protect one resource. */
static sz_answers eval_handler(const passage *way,
                               const sz_merged_config *route,
                               const sz_guard *guard)
{
    sz_viewer *viewer = way->viewer;
    sz_authn *authn = sz_viewer_first_authn(viewer, route);

    viewer->has_read_user = false;

    sz_answers first = eval_guard(way, route, authn, guard);
    const sz_merged_config *own = sz_viewer_own_merged(viewer);
    bool is_routes = sz_merged_config_authenticates(route) || !own;
    sz_merged_config merged = is_routes ? *route : *own;

    /* Unlike httpd, a handler knows the user before it tries any rule: one
     * that admits nobody in particular may still shut this user out. */
    if (!(viewer->has_read_user || (first & SZ_NO_USER))
        || authn->state == SZ_AUTHN_KNOWN) {
        return first;
    }
    if (route->group_file) {
        merged.group_file = route->group_file;
        merged.settings[SZ_SETTING_GROUP_FILE] =
            route->settings[SZ_SETTING_GROUP_FILE];
    }
    authn = sz_merged_config_authenticates(&merged)
                ? sz_viewer_identify(viewer, way->check, &merged)
                : sz_viewer_first_authn(viewer, &merged);
    if (authn->state == SZ_AUTHN_KNOWN && !sz_authn_is_anonymous(authn)) {
        return eval_guard(way, &merged, authn, guard);
    }
    if (viewer->r
        && ((is_routes && authn->state == SZ_AUTHN_REFUSED
             && authn->was_presented)
            || !sz_viewer_may_have_credentials(viewer))) {
        return first;
    }
    return first | eval_guard(way, &merged, &viewer->somebody, guard);
}

/* Returns whether the guard may let the request through. */
static bool pass_handler_guard(passage *way, const sz_merged_config *merged,
                               const sz_guard *guard)
{
    const char *line = guard->line;
    sz_answers answers = guard->kind == SZ_GUARD_UNDECLARED
                             ? SZ_GRANTED | SZ_DENIED
                             : eval_handler(way, merged, guard);

    way->possibilities |= SZ_HANDLER_IS_DECLARED;
    if (answers != SZ_GRANTED) {
        way->possibilities |= SZ_HANDLER_MAY_REFUSE;
        refuse(way, line);
    }
    if (answers != SZ_GRANTED && (answers & SZ_GRANTED)) {
        way->viewer->doubt = guard->doubt;
    }
    return (answers & SZ_GRANTED) != 0;
}

static void note_admission(passage *way, const sz_merged_config *merged)
{
    way->taken_ifs = !way->admitted || way->taken_ifs == merged->taken_ifs
                         ? merged->taken_ifs
                         : ANY_IFS;
    way->admitted = true;
}

static void admit(passage *way, const sz_merged_config *merged, sz_authn *login,
                  unsigned certain)
{
    const sz_trail *guarded =
        way->viewer->pretence == SZ_PRETEND_WORST ? NULL : merged->guarded;

    for (const sz_trail *at = guarded; at; at = at->before) {
        const apr_array_header_t *guards = at->section->access.handler_guards;

        for (int i = 0; i < guards->nelts; i++) {
            const sz_guard *guard = APR_ARRAY_IDX(guards, i, sz_guard *);

            if (!sz_access_check_is_among(way->check, guard->methods)) {
                continue;
            }
            if (!pass_handler_guard(way, merged, guard)) {
                return;
            }
            certain = MET_A_RULE | WAS_VOUCHED_FOR;
        }
    }
    if (merged->flags & SZ_ACCESS_MAY_DIVERT) {
        lose_sight(way, merged->doubt);
    }
    way->login = login == way->login || !(way->admitted || way->login)
                     ? login
                     : &way->viewer->somebody;
    note_admission(way, merged);
    way->certain &= certain;
}

/* After an internal redirect, all but mod_auth_basic keep the earlier user
 * without a look at this route's settings. mod_oauth2 does so for any AuthType.
 */
static sz_authn *identify(const passage *way, const sz_merged_config *merged)
{
    sz_viewer *viewer = way->viewer;
    sz_authn *earlier = viewer->earlier_login;

    if (sz_merged_config_authenticates(merged)
        && way->check->edits_authorization) {
        return &viewer->somebody;
    }
    if (!earlier || !sz_merged_config_authenticates(merged)
        || (merged->auth_type == SZ_AUTH_BASIC
            && !sz_hook_precedes(ap_hook_get_check_user_id(), "mod_oauth2.c",
                                 "mod_auth_basic.c"))) {
        return sz_viewer_identify(viewer, way->check, merged);
    }
    return merged->auth_type <= SZ_AUTH_OAUTH2
                   || earlier->digest
                          == sz_merged_config_digest(merged,
                                                     SZ_AUTHN_SETTING_COUNT)
               ? earlier
               : &viewer->somebody;
}

/* `is_only_way`: the rules cannot be met without a user. If they can, that way
 * shows which handler guards lie ahead. */
static void pass_login(passage *way, sz_require_eval *eval, bool is_only_way)
{
    const sz_merged_config *merged = eval->merged;

    if (sz_merged_config_authenticates(merged) || !eval->authn->user) {
        eval->authn = identify(way, merged);
    }

    sz_authn *authn = eval->authn;

    if (authn->state == SZ_AUTHN_REFUSED) {
        refuse(way, "authentication: credentials are missing or not accepted");
        if (authn->was_presented && authn->type == SZ_AUTH_BASIC) {
            way->possibilities |= SZ_PASSWORD_WAS_REFUSED;
        }
        return;
    }
    if (authn->state == SZ_AUTHN_BROKEN) {
        const char *reason = "a rule asks for a user, but authentication is "
                             "missing or fails with a server error";

        if (is_only_way) {
            lose_sight(way, reason);
        }
        else {
            doubt(way, reason);
        }
        return;
    }

    sz_answers answers = sz_require_eval_rules(eval, merged->authz.rules);

    if (answers != SZ_GRANTED || authn->state == SZ_AUTHN_UNKNOWN) {
        refuse(way, NULL);
    }
    if (answers & SZ_GRANTED) {
        admit(way, merged, authn,
              MET_A_RULE
                  | (sz_authn_is_anonymous(authn) ? 0 : WAS_VOUCHED_FOR));
    }
    if ((answers & SZ_GRANTED) && merged->auth_type == SZ_AUTH_OAUTH2
        && way->oauth2_looks_back && !way->viewer->earlier_login) {
        doubt(way, "mod_oauth2 fails with a server error if it first logs in "
                   "after an internal redirect");
    }
    if (authn->state == SZ_AUTHN_UNKNOWN) {
        way->viewer->doubt =
            merged->flags & SZ_ACCESS_HIDES_USER
                ? merged->doubt
                : "listing cannot run the route's authentication";
    }
}

/* As httpd does, first without authenticating. */
static void pass_rules(passage *way, const sz_merged_config *merged)
{
    sz_authn *first = sz_viewer_first_authn(way->viewer, merged);
    sz_authn *named = first->user ? first : NULL;
    int is_proven = named != NULL;
    sz_require_eval eval = {way->viewer, way->check, merged, first,
                            &is_proven,  false,      0};

    if (!merged->authz.rules && sz_merged_config_authenticates(merged)) {
        doubt(way, "the route has an AuthType but no Require, which httpd "
                   "answers with a server error");
        return;
    }
    if (!merged->authz.rules) {
        admit(way, merged, named, merged->compat ? MET_A_RULE : 0);
        return;
    }

    sz_answers answers = sz_require_eval_rules(&eval, merged->authz.rules);
    const char *first_doubt = way->viewer->doubt;

    if (answers & (SZ_DENIED | SZ_NEUTRAL | SZ_FAILED)) {
        refuse(way, NULL);
    }
    if (answers & SZ_NO_USER) {
        pass_login(way, &eval, !(answers & SZ_GRANTED));
    }
    if (answers & SZ_GRANTED) {
        way->viewer->doubt = first_doubt;
        admit(way, merged, named,
              MET_A_RULE | (is_proven ? WAS_VOUCHED_FOR : 0));
    }
}

/* Runs one module's check on the one section that configures it. */
static unsigned run_check(const char *module_name, const sz_section *section,
                          request_rec *r)
{
    r->per_dir_config = section->vector;

    int status = sz_hook_of(ap_hook_get_access_checker(), module_name)(r);

    return status == OK || status == DECLINED ? PASSES : FAILS;
}

static unsigned check_compat(passage *way, const sz_merged_config *merged)
{
    sz_viewer *viewer = way->viewer;
    const sz_access *access = &merged->compat->access;
    bool reads_env = (access->flags & SZ_ACCESS_COMPAT_READS_ENV) != 0;

    if (reads_env
        && (!(access->flags & SZ_ACCESS_COMPAT_MAY_RUN)
            || sz_viewer_misses_env(viewer, way->check, access->compat_env))) {
        viewer->doubt = "Allow or Deny reads a variable; if SetEnvIf sets it "
                        "from the caller alone, say SezzleeGuard env caller";
        return PASSES | FAILS;
    }
    if (!viewer->r) {
        return PASSES;
    }
    return run_check(
        "mod_access_compat.c", merged->compat,
        reads_env ? sz_viewer_env_request(viewer, way->check, merged)
                  : sz_viewer_request(viewer, &viewer->nobody, way->check));
}

/* The checks that come before the Require rules. */
static unsigned check_access(passage *way, const sz_merged_config *merged)
{
    sz_viewer *viewer = way->viewer;
    request_rec *r = viewer->r;

    if (r && (merged->flags & SZ_ACCESS_NEEDS_TLS)
        && !ap_ssl_conn_is_ssl(r->connection)) {
        viewer->refusal = "SSLRequireSSL";
        return FAILS;
    }
    if (r && merged->methods
        && run_check("mod_allowmethods.c", merged->methods,
                     sz_viewer_request(viewer, &viewer->nobody, way->check))
               == FAILS) {
        viewer->refusal = merged->methods->access.methods_line;
        return FAILS;
    }

    unsigned result = merged->compat ? check_compat(way, merged) : PASSES;

    if (merged->compat && (result & FAILS)) {
        viewer->refusal = merged->compat->access.compat_line;
    }
    if (merged->flags & SZ_ACCESS_MAY_REFUSE) {
        viewer->doubt = merged->doubt;
        result |= FAILS;
    }
    return result;
}

static bool satisfies_any(const passage *way, const sz_merged_config *merged)
{
    return merged->compat
           && ap_satisfies(
                  &(request_rec){.per_dir_config = merged->compat->vector,
                                 .method_number = way->check->method_number})
                  == SATISFY_ANY;
}

/* Under Satisfy Any, once an access check has failed. */
static void pass_rules_instead(passage *way, const sz_merged_config *merged)
{
    sz_merged_config unnamed = *merged;

    /* The failure ends the checks, and it is in mod_ssl's that SSLUserName
     * takes effect. */
    unnamed.tls_user = NULL;
    pass_rules(way, &unnamed);
    if (merged->tls_user
        && ((merged->flags & SZ_ACCESS_MAY_REFUSE)
            || sz_hook_precedes(ap_hook_get_access_checker(), "mod_ssl.c",
                                "mod_access_compat.c"))) {
        pass_rules(way, merged);
    }
    if ((merged->flags & SZ_ACCESS_MAY_BE_STRICT)
        && (merged->flags & (SZ_ACCESS_NEEDS_TLS | SZ_ACCESS_MAY_REFUSE))) {
        way->viewer->doubt = "under SSLOptions StrictRequire, Satisfy Any may "
                             "or may not lift a TLS check";
        refuse(way, NULL);
    }
}

static void pass_merged(passage *way, const sz_merged_config *merged)
{
    if (merged->flags & SZ_ACCESS_OVERRULES) {
        lose_sight(way, merged->doubt);
        return;
    }

    unsigned access = check_access(way, merged);

    if (!satisfies_any(way, merged)) {
        if (access & FAILS) {
            refuse(way, NULL);
        }
        if (access & PASSES) {
            pass_rules(way, merged);
        }
        return;
    }
    if (access & PASSES) {
        admit(way, merged, merged->tls_user ? &way->viewer->somebody : NULL,
              MET_A_RULE);
    }
    if (access & FAILS) {
        pass_rules_instead(way, merged);
    }
}

/* Whether every section that surely applies in `one` may apply in `other`. */
static bool is_within(const sz_access_check *one, const sz_access_check *other)
{
    for (int i = 0; i < one->step_count; i++) {
        int j = 0;

        while (j < other->step_count
               && other->steps[j].section != one->steps[i].section) {
            j++;
        }
        if (j == other->step_count && !(one->steps[i].flags & SZ_STEP_MAYBE)) {
            return false;
        }
    }
    return true;
}

/* httpd may skip the checks of an access check that has the very sections of
 * the one before it. That shows only if they would now come out otherwise. */
static bool may_be_skipped(const sz_access_check *check,
                           const sz_access_check *before)
{
    return before
           && (check->method_number != before->method_number
               || check->bind_count != before->bind_count
               || memcmp(check->binds, before->binds,
                         (apr_size_t)check->bind_count * sizeof(sz_bound_expr))
                      != 0)
           && is_within(check, before) && is_within(before, check);
}

static void pass_check(passage *way, const sz_access_check *check)
{
    bool is_skippable = may_be_skipped(check, way->check);
    apr_uint64_t taken_ifs = way->taken_ifs;
    sz_viewer *viewer = way->viewer;
    sz_merged_configs configs;

    way->check = check;
    way->admitted = false;
    way->certain = MET_A_RULE | WAS_VOUCHED_FOR;
    way->oauth2_looks_back = check->is_subrequest || viewer->has_met_oauth2;
    viewer->earlier_login = way->login;
    sz_merged_configs_find(&configs, viewer, way->check);
    if (!configs.count) {
        lose_sight(way, "too many sections cover only some of its requests");
    }
    for (int i = 0; i < configs.count; i++) {
        pass_merged(way, &configs.items[i]);
        if (is_skippable
            && (taken_ifs == ANY_IFS
                || taken_ifs == configs.items[i].taken_ifs)) {
            note_admission(way, &configs.items[i]);
            way->certain = 0;
            way->login = way->login == viewer->earlier_login
                             ? way->login
                             : &viewer->somebody;
            viewer->doubt =
                "httpd may or may not check an internal redirect again";
        }
    }
    if (configs.count > 1) {
        viewer->partial = configs.cause;
    }
}

bool sz_branch_is_open(sz_viewer *viewer, const sz_branch *branch)
{
    /* The best caller is never turned away by a rewrite. */
    if (!viewer->r) {
        return viewer->pretence != SZ_PRETEND_BEST || !branch->premise_count
               || branch->ending == SZ_ENDS_SERVED
               || branch->ending == SZ_ENDS_UNREAD;
    }
    for (int i = 0; i < branch->premise_count; i++) {
        const sz_premise *premise = &branch->premises[i];
        sz_coverage match = sz_viewer_test(viewer, viewer->gates->own_check,
                                           premise->condition);

        if ((match == SZ_ALWAYS) != premise->is_met) {
            return false;
        }
    }
    return true;
}

static void arrive(passage *way, const sz_gate *gate, unsigned certain)
{
    if (!(certain & MET_A_RULE)) {
        doubt(way, "no access rule applies; declare one, if only "
                   "\"Require all granted\"");
    }
    else if (gate->needs_credentials && !(certain & WAS_VOUCHED_FOR)) {
        doubt(way, "the document asks for credentials that httpd does not "
                   "check; declare the backend's check with "
                   "SezzleeHandlerGuard");
    }
    else {
        way->possibilities |= SZ_MAY_BE_ADMITTED;
    }
}

static sz_possibilities follow(sz_viewer *viewer, const sz_gate *gate,
                               const sz_branch *branch)
{
    passage way = {.viewer = viewer};
    unsigned certain = 0;

    viewer->has_met_oauth2 = false;
    for (int i = 0; i < branch->check_count; i++) {
        pass_check(&way, branch->checks[i]);
        if (!way.admitted) {
            return way.possibilities;
        }
        certain |= way.certain;
    }
    if (branch->ending == SZ_ENDS_SERVED) {
        arrive(&way, gate, certain);
    }
    else if (branch->ending == SZ_ENDS_REFUSED) {
        refuse(&way, branch->reason);
    }
    else {
        lose_sight(&way, branch->reason);
    }
    return way.possibilities;
}

static sz_possibilities follow_all(sz_viewer *viewer, const sz_gate *gate,
                                   int first, int count)
{
    sz_possibilities possibilities = 0;

    for (int i = first; i < first + count; i++) {
        if (sz_branch_is_open(viewer, gate->branches[i])) {
            possibilities |= follow(viewer, gate, gate->branches[i]);
        }
    }
    return possibilities;
}

sz_possibilities sz_decide(sz_viewer *viewer, const sz_gate *gate)
{
    viewer->doubt = viewer->refusal = NULL;
    viewer->partial = NULL;

    sz_possibilities possibilities =
        follow_all(viewer, gate, 0, gate->branch_count);

    if (gate->odd_count && sz_verdict_of(possibilities) == SZ_DENY) {
        const char *refusal = viewer->refusal;

        possibilities |=
            follow_all(viewer, gate, gate->branch_count, gate->odd_count);
        viewer->refusal = refusal;
        viewer->doubt = "it is refused, unless a path value starts with a dot "
                        "or ends in a slash";
    }
    return possibilities;
}

const char *sz_decision_reason(const sz_viewer *viewer,
                               sz_possibilities possibilities)
{
    const char *refusal = viewer->refusal ? viewer->refusal : "its rules";

    switch (sz_verdict_of(possibilities)) {
    case SZ_ALLOW:
        return "its rules admit this caller";
    case SZ_DENY:
        return apr_pstrcat(viewer->pool, "refused by ", refusal, NULL);
    default:
        if (viewer->doubt) {
            return viewer->doubt;
        }
        return viewer->partial
                   ? apr_pstrcat(viewer->pool, viewer->partial->line,
                                 " covers only some of its requests", NULL)
                   : apr_pstrcat(viewer->pool,
                                 "only some of its requests are refused by ",
                                 refusal, NULL);
    }
}
