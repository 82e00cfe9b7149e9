#include "visibility/decide/access_phases.h"

#include "http_request.h"
#include "http_ssl.h"

#include "httpd/hook.h"
#include "visibility/decide/authn.h"
#include "visibility/decide/require_eval.h"
#include "visibility/decide/route_config.h"
#include "visibility/decide/stand_in.h"

#define AUTHENTICATED (SZ_MET_A_RULE | SZ_WAS_VOUCHED_FOR)

/* The requests of one merged configuration, on their way through the phases. */
typedef struct {
    const sz_hop *hop;
    sz_viewer *viewer;
    const sz_merged_config *merged;
    sz_passage *passage;
} trip;

static sz_authn *earlier_login(const sz_hop *hop)
{
    return hop->earlier ? hop->earlier->login : NULL;
}

static sz_require_eval start_eval(const trip *at, sz_authn *authn)
{
    return (sz_require_eval){.viewer = at->viewer,
                             .check = at->hop->check,
                             .merged = at->merged,
                             .authn = authn,
                             .earlier_login = earlier_login(at->hop)};
}

/* Some requests take the way of `part`. */
static void add_passage(sz_viewer *viewer, sz_passage *passage,
                        const sz_passage *part)
{
    const sz_merged_config *one = passage->admitter;
    const sz_merged_config *other = part->admitter;

    sz_decision_add(&passage->decision, &part->decision);
    passage->has_kept_request |= part->has_kept_request;
    if (!other) {
        return;
    }
    passage->settings_differ |= part->settings_differ;
    passage->ifs_differ |= part->ifs_differ;
    if (!one) {
        passage->admitter = other;
        passage->certain = part->certain;
        passage->login = part->login;
        return;
    }
    passage->settings_differ |=
        memcmp(one->settings, other->settings, sizeof(one->settings)) != 0;
    passage->ifs_differ |= one->taken_ifs != other->taken_ifs;
    passage->certain &= part->certain;
    if (passage->login != part->login) {
        passage->login = &viewer->somebody;
    }
}

/* Takes in a ruling's reasons, and its refusal if it has any of `refusals`. */
static void note_ruling(const trip *at, const sz_ruling *ruling,
                        sz_answers refusals)
{
    sz_decision *decision = &at->passage->decision;

    at->passage->has_kept_request |= ruling->has_kept_request;
    sz_decision_add(decision, &(sz_decision){.doubt = ruling->doubt});
    if (ruling->answers & refusals) {
        sz_decision_refuse(decision, ruling->refusal);
    }
}

/* Returns whether the guard may let the request through. */
static bool pass_handler_guard(const trip *at, const sz_require_tree *guard)
{
    sz_require_eval eval = start_eval(at, NULL);
    sz_ruling ruling = sz_require_eval_in_handler(&eval, guard);

    note_ruling(at, &ruling, ~SZ_GRANTED);
    at->passage->decision.outcomes |= SZ_HANDLER_IS_DECLARED;
    if (ruling.answers != SZ_GRANTED) {
        at->passage->decision.outcomes |= SZ_HANDLER_MAY_REFUSE;
    }
    return (ruling.answers & SZ_GRANTED) != 0;
}

/* httpd admits the request. The handler may yet refuse it. */
static void admit(const trip *at, sz_authn *login, unsigned certain)
{
    const sz_merged_config *merged = at->merged;

    for (const sz_trail *trail = merged->guarded; trail;
         trail = trail->before) {
        const apr_array_header_t *guards =
            trail->section->access.handler_guards;

        for (int i = 0; i < guards->nelts; i++) {
            const sz_require_tree *guard =
                APR_ARRAY_IDX(guards, i, sz_require_tree *);

            if (!sz_access_check_is_among(at->hop->check, guard->methods)) {
                continue;
            }
            if (!pass_handler_guard(at, guard)) {
                return;
            }
            certain = AUTHENTICATED | SZ_MET_A_GUARD;
        }
    }
    if (merged->flags & SZ_ACCESS_MAY_DIVERT) {
        sz_decision_lose_sight(&at->passage->decision, at->viewer->gates,
                               sz_doubt_of_config(merged));
    }
    add_passage(
        at->viewer, at->passage,
        &(sz_passage){.admitter = merged, .certain = certain, .login = login});
}

/* After an internal redirect, all but mod_auth_basic keep the earlier user
 * without a look at this route's settings. mod_oauth2 3.3 does so for any
 * AuthType. */
static sz_authn *log_in(const trip *at)
{
    const sz_merged_config *merged = at->merged;
    sz_authn *earlier = earlier_login(at->hop);

    if (merged->auth && at->hop->check->edits_authorization) {
        return &at->viewer->somebody;
    }
    if (!earlier || !merged->auth
        || (sz_auth_is(merged->auth, "Basic")
            && !sz_hook_precedes(ap_hook_get_check_user_id(), "mod_oauth2.c",
                                 "mod_auth_basic.c"))) {
        return sz_authn_log_in(at->viewer, at->hop->check, merged);
    }
    if (merged->auth->is_repeatable
        || earlier->digest == sz_merged_config_login_digest(merged)) {
        return earlier;
    }
    return &at->viewer->somebody;
}

static sz_doubt doubt_of_broken_login(const trip *at)
{
    const char *file = at->merged->user_file;
    apr_pool_t *pool = at->viewer->pool;
    apr_status_t status = APR_SUCCESS;
    apr_file_t *opened;

    if (!at->merged->auth) {
        return (sz_doubt){
            "a rule asks for a user, but authentication is missing",
            "give the route an AuthType"};
    }
    if (file && sz_auth_is(at->merged->auth, "Basic")) {
        status = apr_file_open(&opened, file, APR_FOPEN_READ, 0, pool);
        if (status != APR_SUCCESS) {
            return (sz_doubt){
                apr_psprintf(pool, "the user file %s cannot be read: %pm", file,
                             &status),
                "mend AuthUserFile, or let the server's User read it"};
        }
        apr_file_close(opened);
    }
    return (sz_doubt){
        "a rule asks for a user, but authentication fails with a server error",
        "request the route directly, and read the error log"};
}

static sz_doubt doubt_of_unknown_login(const trip *at)
{
    if (at->merged->flags & SZ_ACCESS_HIDES_USER) {
        return sz_doubt_of_config(at->merged);
    }
    if (at->viewer->is_late) {
        return sz_out_of_time;
    }
    return (sz_doubt){"listing cannot run the route's authentication",
                      "give the endpoint the same authentication lines, or use "
                      "SezzleeVisibilityTier probe"};
}

/* mod_oauth2 3.3 takes the user from the request before this one. */
static bool is_first_token_after_redirect(const trip *at)
{
    const sz_hop *hop = at->hop;
    bool looks_back = hop->check->is_subrequest
                      || (hop->earlier && hop->earlier->has_kept_request);

    return looks_back && sz_auth_is(at->merged->auth, "oauth2")
           && !earlier_login(hop);
}

static void pass_rules_as(const trip *at, sz_authn *authn)
{
    sz_decision *decision = &at->passage->decision;
    sz_require_eval eval = start_eval(at, authn);
    sz_ruling ruling = sz_require_eval_rules(&eval, at->merged->authz.rules);

    note_ruling(at, &ruling, ~SZ_GRANTED);
    if (ruling.answers & SZ_GRANTED) {
        admit(at, authn,
              sz_authn_is_anonymous(authn) ? SZ_MET_A_RULE : AUTHENTICATED);
        if (is_first_token_after_redirect(at)) {
            sz_decision_doubt(
                decision,
                (sz_doubt){"mod_oauth2 fails with a server error if it "
                           "first logs in after an internal redirect",
                           "ask for the token on the tool's own path"});
        }
    }
    if (authn->state == SZ_AUTHN_UNKNOWN) {
        decision->outcomes |= SZ_MAY_BE_REFUSED;
        decision->doubt = doubt_of_unknown_login(at);
    }
}

/* `is_only_way`: the rules cannot be met without a user. If they can, that way
 * shows which handler guards lie ahead. */
static void pass_login(const trip *at, sz_authn *first, bool is_only_way)
{
    sz_decision *decision = &at->passage->decision;
    sz_authn *authn = at->merged->auth || !first->user ? log_in(at) : first;

    if (authn->state == SZ_AUTHN_REFUSED) {
        sz_decision_refuse(decision,
                           (sz_refusal){.line = "authentication: credentials "
                                                "are missing or not accepted"});
        if (authn->was_presented && sz_auth_is(authn->auth, "Basic")) {
            decision->outcomes |= SZ_PASSWORD_WAS_REFUSED;
        }
    }
    else if (authn->state != SZ_AUTHN_BROKEN) {
        pass_rules_as(at, authn);
    }
    else if (is_only_way) {
        sz_decision_lose_sight(decision, at->viewer->gates,
                               doubt_of_broken_login(at));
    }
    else {
        sz_decision_doubt(decision, doubt_of_broken_login(at));
    }
}

/* As authorize_user_core(), which httpd runs first without a user. */
static void pass_rules(const trip *at, sz_authn *first)
{
    const sz_merged_config *merged = at->merged;
    sz_authn *named = first->user ? first : NULL;

    if (!merged->authz.rules && merged->auth) {
        sz_decision_doubt(
            &at->passage->decision,
            (sz_doubt){"the route has an AuthType but no Require, "
                       "which httpd answers with a server error",
                       "add \"Require valid-user\""});
        return;
    }
    if (!merged->authz.rules) {
        admit(at, named, merged->compat ? SZ_MET_A_RULE : 0);
        return;
    }

    sz_require_eval eval = start_eval(at, first);
    sz_ruling ruling = sz_require_eval_rules(&eval, merged->authz.rules);
    bool may_pass = (ruling.answers & SZ_GRANTED) != 0;

    note_ruling(at, &ruling, SZ_DENIED | SZ_NEUTRAL | SZ_FAILED);
    if (ruling.answers & SZ_NO_USER) {
        pass_login(at, first, !may_pass);
    }
    if (may_pass) {
        /* What kept it from passing at once says more than the login does. */
        note_ruling(at, &ruling, 0);
        admit(at, named,
              named || ruling.is_proven ? AUTHENTICATED : SZ_MET_A_RULE);
    }
}

/* Runs one module's check on the one section that configures it. */
static sz_ruling run_check(const char *module_name, const sz_section *section,
                           const char *line, request_rec *r)
{
    sz_request_hook *check =
        sz_hook_of(ap_hook_get_access_checker(), module_name);

    if (!check) {
        return (sz_ruling){
            .answers = SZ_GRANTED | SZ_DENIED,
            .doubt.cause = apr_pstrcat(
                r->pool, line, ": listing cannot run this check", NULL)};
    }
    r->per_dir_config = section->vector;

    int status = check(r);

    return status == OK || status == DECLINED
               ? (sz_ruling){.answers = SZ_GRANTED}
               : (sz_ruling){.answers = SZ_DENIED, .refusal.line = line};
}

static sz_ruling check_compat(const trip *at)
{
    sz_viewer *viewer = at->viewer;
    const sz_access_check *check = at->hop->check;
    const sz_access *access = &at->merged->compat->access;
    const char *line = APR_ARRAY_IDX(access->compat_lines, 0, const char *);
    bool reads_env = (access->flags & SZ_ACCESS_COMPAT_READS_ENV) != 0;

    if (reads_env
        && (!(access->flags & SZ_ACCESS_COMPAT_MAY_RUN)
            || sz_route_config_misses_env(viewer, check, access->compat_env))) {
        return (sz_ruling){
            .answers = SZ_GRANTED | SZ_DENIED,
            .doubt = {"Allow or Deny reads a variable",
                      "if SetEnvIf sets it from the caller alone, "
                      "say SezzleeGuard env caller"},
            .refusal.line = line};
    }
    if (!viewer->r) {
        return (sz_ruling){.answers = SZ_GRANTED};
    }
    return run_check(
        "mod_access_compat.c", at->merged->compat, line,
        reads_env ? sz_route_config_env_request(viewer, check, at->merged)
                  : sz_stand_in_of(viewer, &viewer->nobody, check));
}

/* As ap_run_access_checker(): the checks that come before the Require rules. */
static sz_ruling check_access(const trip *at)
{
    sz_viewer *viewer = at->viewer;
    const sz_merged_config *merged = at->merged;
    sz_ruling ruling = {.answers = SZ_GRANTED};

    if (viewer->r && (merged->flags & SZ_ACCESS_NEEDS_TLS)
        && !ap_ssl_conn_is_ssl(sz_stand_in_connection(viewer))) {
        return (sz_ruling){.answers = SZ_DENIED,
                           .refusal.line = "SSLRequireSSL"};
    }
    if (viewer->r && merged->methods) {
        ruling =
            run_check("mod_allowmethods.c", merged->methods,
                      merged->methods->access.methods_line,
                      sz_stand_in_of(viewer, &viewer->nobody, at->hop->check));
    }
    if (merged->compat && ruling.answers == SZ_GRANTED) {
        ruling = check_compat(at);
    }
    if ((merged->flags & SZ_ACCESS_MAY_REFUSE)
        && (ruling.answers & SZ_GRANTED)) {
        ruling.answers |= SZ_DENIED;
        ruling.doubt = sz_doubt_of_config(merged);
    }
    return ruling;
}

static bool satisfies_any(const trip *at)
{
    const sz_section *compat = at->merged->compat;

    return compat
           && ap_satisfies(&(request_rec){.per_dir_config = compat->vector,
                                          .method_number =
                                              at->hop->check->method_number})
                  == SATISFY_ANY;
}

/* Under Satisfy Any, once an access check has failed. */
static void pass_rules_instead(const trip *at)
{
    const sz_merged_config *merged = at->merged;

    /* The failure ends the checks, and it is in mod_ssl's that SSLUserName
     * takes effect. */
    pass_rules(at, &at->viewer->nobody);
    if (merged->tls_user
        && ((merged->flags & SZ_ACCESS_MAY_REFUSE)
            || sz_hook_precedes(ap_hook_get_access_checker(), "mod_ssl.c",
                                "mod_access_compat.c"))) {
        pass_rules(at, sz_authn_at_first(at->viewer, merged));
    }
    if ((merged->flags & SZ_ACCESS_MAY_BE_STRICT)
        && (merged->flags & (SZ_ACCESS_NEEDS_TLS | SZ_ACCESS_MAY_REFUSE))) {
        note_ruling(at,
                    &(sz_ruling){
                        .answers = SZ_DENIED,
                        .doubt = {"under SSLOptions StrictRequire, Satisfy Any "
                                  "may or may not lift a TLS check",
                                  "use \"Require ssl\""}},
                    SZ_DENIED);
    }
}

/* As the switch on ap_satisfies() in ap_process_request_internal(). */
static void pass_phases(const trip *at)
{
    const sz_merged_config *merged = at->merged;

    if (merged->flags & SZ_ACCESS_OVERRULES) {
        sz_decision_lose_sight(&at->passage->decision, at->viewer->gates,
                               sz_doubt_of_config(merged));
        return;
    }

    sz_ruling access = check_access(at);

    if (!satisfies_any(at)) {
        note_ruling(at, &access, SZ_DENIED);
        if (access.answers & SZ_GRANTED) {
            pass_rules(at, sz_authn_at_first(at->viewer, merged));
        }
        return;
    }
    note_ruling(at, &access, 0);
    if (access.answers & SZ_GRANTED) {
        admit(at, merged->tls_user ? &at->viewer->somebody : NULL,
              SZ_MET_A_RULE);
    }
    if (access.answers & SZ_DENIED) {
        pass_rules_instead(at);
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

static bool reads_the_same(const sz_access_check *one,
                           const sz_access_check *other)
{
    return one->method_number == other->method_number
           && one->bind_count == other->bind_count
           && memcmp(one->binds, other->binds,
                     (apr_size_t)one->bind_count * sizeof(sz_bound_expr))
                  == 0;
}

/* ap_process_request_internal() skips the phases of an internal redirect that
 * has the very configuration of the request before it. That shows only if they
 * would now come out otherwise. */
static bool may_be_skipped(const trip *at)
{
    const sz_hop *hop = at->hop;

    return hop->earlier && !reads_the_same(hop->check, hop->earlier_check)
           && (hop->earlier->ifs_differ
               || hop->earlier->admitter->taken_ifs == at->merged->taken_ifs)
           && is_within(hop->check, hop->earlier_check)
           && is_within(hop->earlier_check, hop->check);
}

static void give_up(const sz_hop *hop, sz_passage *passage)
{
    sz_decision_lose_sight(
        &passage->decision, hop->viewer->gates,
        (sz_doubt){"too many sections cover only some of its requests",
                   "anchor their patterns"});
}

static void pass_case(const sz_hop *hop, const sz_case *given,
                      sz_passage *passage)
{
    sz_route_configs configs =
        sz_route_configs_of(hop->viewer, hop->check, &given->config);

    if (!configs.count) {
        give_up(hop, passage);
    }
    for (int i = 0; i < configs.count; i++) {
        trip at = {hop, hop->viewer, &configs.items[i], passage};

        pass_phases(&at);
        if (may_be_skipped(&at)) {
            add_passage(
                hop->viewer, passage,
                &(sz_passage){
                    .decision.doubt.cause =
                        "httpd may or may not check an internal redirect again",
                    .admitter = at.merged,
                    .login = earlier_login(hop)});
        }
    }
    sz_decision_add(&passage->decision,
                    &(sz_decision){.partial = configs.partial});
}

static const sz_passage *pass_shared_case(const sz_hop *hop,
                                          const sz_case *given)
{
    sz_viewer *viewer = hop->viewer;

    if (!viewer->passages) {
        viewer->passages = apr_pcalloc(
            viewer->pool,
            (apr_size_t)viewer->premerged->shared_count * sizeof(void *));
    }
    if (!viewer->passages[given->index]) {
        sz_passage *passage = apr_pcalloc(viewer->pool, sizeof(*passage));

        pass_case(hop, given, passage);
        viewer->passages[given->index] = passage;
    }
    return viewer->passages[given->index];
}

/* What Order, Allow, Deny and Satisfy make of the caller, as one of four bits.
 * 0 for a case in which that depends on more than the caller. */
static unsigned char compat_effect_of(const sz_hop *hop, const sz_case *given)
{
    sz_viewer *viewer = hop->viewer;

    if (given->compat_index < 0) {
        return 0;
    }
    if (!viewer->compat_effects) {
        viewer->compat_effects = apr_pcalloc(
            viewer->pool, (apr_size_t)viewer->premerged->compat_count);
    }

    unsigned char *effect = &viewer->compat_effects[given->compat_index];

    if (!*effect) {
        trip at = {hop, viewer, &given->config, NULL};
        bool refuses = check_compat(&at).answers == SZ_DENIED;

        *effect = (unsigned char)(1 << (refuses + 2 * satisfies_any(&at)));
    }
    return *effect;
}

sz_passage sz_access_phases_run(const sz_hop *hop)
{
    sz_viewer *viewer = hop->viewer;
    const sz_cases *cases = sz_premerged_cases(viewer->premerged, hop->check);
    sz_authn *earlier = earlier_login(hop);
    sz_passage passage = {.has_kept_request =
                              hop->earlier && hop->earlier->has_kept_request};
    /* Of alike cases, one stands for all whose `compat` has the same effect. */
    unsigned char passed_effects[SZ_MAX_MERGED_CONFIGS] = {0};

    if (!cases->count) {
        give_up(hop, &passage);
    }
    for (int i = 0; i < cases->count; i++) {
        const sz_case *given = cases->items[i];
        unsigned char effect = compat_effect_of(hop, given);

        if (passed_effects[cases->first_alike[i]] & effect) {
            continue;
        }
        passed_effects[cases->first_alike[i]] |= effect;
        if (given->index >= 0 && !hop->earlier) {
            add_passage(viewer, &passage, pass_shared_case(hop, given));
        }
        else {
            pass_case(hop, given, &passage);
        }
    }
    sz_decision_add(&passage.decision,
                    &(sz_decision){.partial = cases->partial});
    /* Modules differ in which of two logins they keep. */
    if (earlier && passage.login != earlier) {
        passage.login = &viewer->somebody;
    }
    return passage;
}
