#include "authz/decide.h"

#include "http_request.h"
#include "http_ssl.h"

#include "authz/hook.h"
#include "authz/judge.h"

#define PASSES 1U
#define FAILS 2U

/* What is so of every request that a hop admits. */
#define MET_A_RULE 1U
#define WAS_VOUCHED_FOR 2U /* authenticated, or left to a declared handler */

#define ANY_BRANCHES (~(apr_uint64_t)0)

/* A course, as far as it has been followed. */
typedef struct {
    sz_viewer *viewer;
    const sz_hop *hop;
    sz_prospects prospects;
    int admitted;          /* by this hop */
    apr_uint64_t branches; /* of the worlds that admitted, or ANY_BRANCHES */
    unsigned certain;      /* of this hop */
    sz_identity *login;    /* of all that this hop admits; NULL for none */
    int oauth2_looks_back; /* at a request before this hop's */
} passage;

static void doubt(passage *way, const char *reason)
{
    way->prospects |= SZ_IS_IN_DOUBT;
    way->viewer->doubt = reason;
}

/* A doubt that hides which handler guards the request would meet. */
static void lose_sight(passage *way, const char *reason)
{
    doubt(way, reason);
    if (way->viewer->gates->has_handler_guard || sz_guard_any_for_handler()) {
        way->prospects |= SZ_HANDLER_MAY_REFUSE;
    }
}

static void refuse(passage *way, const char *reason)
{
    way->prospects |= SZ_MAY_BE_REFUSED;
    way->viewer->refusal = reason ? reason : way->viewer->refusal;
}

static sz_answers judge_guard(const passage *way, const sz_world *world,
                              sz_identity *identity, const sz_guard *guard)
{
    int is_proven;

    return sz_judge_guard(&(sz_judge){.viewer = way->viewer,
                                      .hop = way->hop,
                                      .world = world,
                                      .identity = identity,
                                      .is_proven = &is_proven},
                          guard);
}

/* A handler knows the caller by the route's authentication or, failing that,
 * by the endpoint's: both protect one resource. */
static sz_answers judge_handler(const passage *way, const sz_world *route,
                                const sz_guard *guard)
{
    sz_viewer *viewer = way->viewer;
    sz_identity *identity = sz_viewer_first_identity(viewer, route);

    viewer->has_read_user = 0;

    sz_answers first = judge_guard(way, route, identity, guard);
    const sz_world *own = sz_viewer_own_world(viewer);
    int is_routes = sz_world_authenticates(route) || !own;
    sz_world world = is_routes ? *route : *own;

    /* Unlike httpd, a handler knows the user before it tries any rule: one
     * that admits nobody in particular may still shut this user out. */
    if (!(viewer->has_read_user || (first & SZ_NO_USER))
        || identity->state == SZ_IDENTITY_KNOWN) {
        return first;
    }
    if (route->group_file) {
        world.group_file = route->group_file;
        world.settings[SZ_SETTING_GROUP_FILE] =
            route->settings[SZ_SETTING_GROUP_FILE];
    }
    identity = sz_world_authenticates(&world)
                   ? sz_viewer_identify(viewer, way->hop, &world)
                   : sz_viewer_first_identity(viewer, &world);
    if (identity->state == SZ_IDENTITY_KNOWN
        && !sz_identity_is_anonymous(identity)) {
        return judge_guard(way, &world, identity, guard);
    }
    if (viewer->r
        && ((is_routes && identity->state == SZ_IDENTITY_REFUSED
             && identity->was_presented)
            || !sz_viewer_may_have_credentials(viewer))) {
        return first;
    }
    return first | judge_guard(way, &world, &viewer->somebody, guard);
}

/* Returns whether the guard may let the request through. */
static int pass_handler_guard(passage *way, const sz_world *world,
                              const sz_guard *guard)
{
    const char *line = guard->line;
    sz_answers answers = guard->kind == SZ_GUARD_UNDECLARED
                             ? SZ_GRANTED | SZ_DENIED
                             : judge_handler(way, world, guard);

    way->prospects |= SZ_HANDLER_IS_DECLARED;
    if (answers != SZ_GRANTED) {
        way->prospects |= SZ_HANDLER_MAY_REFUSE;
        refuse(way, line);
    }
    if (answers != SZ_GRANTED && (answers & SZ_GRANTED)) {
        way->viewer->doubt = guard->doubt;
    }
    return (answers & SZ_GRANTED) != 0;
}

static void note_admission(passage *way, const sz_world *world)
{
    way->branches = !way->admitted || way->branches == world->branches
                        ? world->branches
                        : ANY_BRANCHES;
    way->admitted = 1;
}

static void admit(passage *way, const sz_world *world, sz_identity *login,
                  unsigned certain)
{
    const sz_trail *guarded =
        way->viewer->pretence == SZ_PRETEND_WORST ? NULL : world->guarded;

    for (const sz_trail *at = guarded; at; at = at->before) {
        const apr_array_header_t *guards = at->section->access.handler_guards;

        for (int i = 0; i < guards->nelts; i++) {
            const sz_guard *guard = APR_ARRAY_IDX(guards, i, sz_guard *);

            if (!sz_hop_is_among(way->hop, guard->methods)) {
                continue;
            }
            if (!pass_handler_guard(way, world, guard)) {
                return;
            }
            certain = MET_A_RULE | WAS_VOUCHED_FOR;
        }
    }
    if (world->flags & SZ_MAY_DIVERT) {
        lose_sight(way, world->doubt);
    }
    way->login = login == way->login || !(way->admitted || way->login)
                     ? login
                     : &way->viewer->somebody;
    note_admission(way, world);
    way->certain &= certain;
}

/* After an internal redirect, all but mod_auth_basic keep the earlier user
 * without a look at this route's settings. mod_oauth2 does so for any AuthType.
 */
static sz_identity *identify(const passage *way, const sz_world *world)
{
    sz_viewer *viewer = way->viewer;
    sz_identity *earlier = viewer->earlier_login;

    if (sz_world_authenticates(world) && way->hop->edits_authorization) {
        return &viewer->somebody;
    }
    if (!earlier || !sz_world_authenticates(world)
        || (world->auth_type == SZ_AUTH_BASIC
            && !sz_hook_precedes(ap_hook_get_check_user_id(), "mod_oauth2.c",
                                 "mod_auth_basic.c"))) {
        return sz_viewer_identify(viewer, way->hop, world);
    }
    return world->auth_type <= SZ_AUTH_OAUTH2
                   || earlier->digest
                          == sz_world_digest(world, SZ_AUTHN_SETTING_COUNT)
               ? earlier
               : &viewer->somebody;
}

/* `is_only_way`: the rules cannot be met without a user. If they can, that way
 * shows which handler guards lie ahead. */
static void pass_login(passage *way, sz_judge *judge, int is_only_way)
{
    const sz_world *world = judge->world;

    if (sz_world_authenticates(world) || !judge->identity->user) {
        judge->identity = identify(way, world);
    }

    sz_identity *identity = judge->identity;

    if (identity->state == SZ_IDENTITY_REFUSED) {
        refuse(way, "authentication: credentials are missing or not accepted");
        if (identity->was_presented && identity->type == SZ_AUTH_BASIC) {
            way->prospects |= SZ_PASSWORD_WAS_REFUSED;
        }
        return;
    }
    if (identity->state == SZ_IDENTITY_BROKEN) {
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

    sz_answers answers = sz_judge_rules(judge, world->authz.rules);

    if (answers != SZ_GRANTED || identity->state == SZ_IDENTITY_UNKNOWN) {
        refuse(way, NULL);
    }
    if (answers & SZ_GRANTED) {
        admit(way, world, identity,
              MET_A_RULE
                  | (sz_identity_is_anonymous(identity) ? 0 : WAS_VOUCHED_FOR));
    }
    if ((answers & SZ_GRANTED) && world->auth_type == SZ_AUTH_OAUTH2
        && way->oauth2_looks_back && !way->viewer->earlier_login) {
        doubt(way, "mod_oauth2 fails with a server error if it first logs in "
                   "after an internal redirect");
    }
    if (identity->state == SZ_IDENTITY_UNKNOWN) {
        way->viewer->doubt =
            world->flags & SZ_HIDES_USER
                ? world->doubt
                : "listing cannot run the route's authentication";
    }
}

/* As httpd does, first without authenticating. */
static void pass_rules(passage *way, const sz_world *world)
{
    sz_identity *first = sz_viewer_first_identity(way->viewer, world);
    sz_identity *named = first->user ? first : NULL;
    int is_proven = named != NULL;
    sz_judge judge = {way->viewer, way->hop, world, first, &is_proven, 0, 0};

    if (!world->authz.rules && sz_world_authenticates(world)) {
        doubt(way, "the route has an AuthType but no Require, which httpd "
                   "answers with a server error");
        return;
    }
    if (!world->authz.rules) {
        admit(way, world, named, world->compat ? MET_A_RULE : 0);
        return;
    }

    sz_answers answers = sz_judge_rules(&judge, world->authz.rules);
    const char *first_doubt = way->viewer->doubt;

    if (answers & (SZ_DENIED | SZ_NEUTRAL | SZ_FAILED)) {
        refuse(way, NULL);
    }
    if (answers & SZ_NO_USER) {
        pass_login(way, &judge, !(answers & SZ_GRANTED));
    }
    if (answers & SZ_GRANTED) {
        way->viewer->doubt = first_doubt;
        admit(way, world, named,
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

static unsigned check_compat(passage *way, const sz_world *world)
{
    sz_viewer *viewer = way->viewer;
    const sz_access *access = &world->compat->access;
    int reads_env = (access->flags & SZ_COMPAT_READS_ENV) != 0;

    if (reads_env
        && (!(access->flags & SZ_COMPAT_MAY_RUN)
            || sz_viewer_misses_env(viewer, way->hop, access->compat_env))) {
        viewer->doubt = "Allow or Deny reads a variable; if SetEnvIf sets it "
                        "from the caller alone, say SezzleeGuard env caller";
        return PASSES | FAILS;
    }
    if (!viewer->r) {
        return PASSES;
    }
    return run_check(
        "mod_access_compat.c", world->compat,
        reads_env ? sz_viewer_env_request(viewer, way->hop, world)
                  : sz_viewer_request(viewer, &viewer->nobody, way->hop));
}

/* The checks that come before the Require rules. */
static unsigned check_access(passage *way, const sz_world *world)
{
    sz_viewer *viewer = way->viewer;
    request_rec *r = viewer->r;

    if (r && (world->flags & SZ_NEEDS_TLS)
        && !ap_ssl_conn_is_ssl(r->connection)) {
        viewer->refusal = "SSLRequireSSL";
        return FAILS;
    }
    if (r && world->methods
        && run_check("mod_allowmethods.c", world->methods,
                     sz_viewer_request(viewer, &viewer->nobody, way->hop))
               == FAILS) {
        viewer->refusal = world->methods->access.methods_line;
        return FAILS;
    }

    unsigned result = world->compat ? check_compat(way, world) : PASSES;

    if (world->compat && (result & FAILS)) {
        viewer->refusal = world->compat->access.compat_line;
    }
    if (world->flags & SZ_MAY_REFUSE) {
        viewer->doubt = world->doubt;
        result |= FAILS;
    }
    return result;
}

static int satisfies_any(const passage *way, const sz_world *world)
{
    return world->compat
           && ap_satisfies(
                  &(request_rec){.per_dir_config = world->compat->vector,
                                 .method_number = way->hop->method_number})
                  == SATISFY_ANY;
}

/* Under Satisfy Any, once an access check has failed. */
static void pass_rules_instead(passage *way, const sz_world *world)
{
    sz_world unnamed = *world;

    /* The failure ends the checks, and it is in mod_ssl's that SSLUserName
     * takes effect. */
    unnamed.tls_user = NULL;
    pass_rules(way, &unnamed);
    if (world->tls_user
        && ((world->flags & SZ_MAY_REFUSE)
            || sz_hook_precedes(ap_hook_get_access_checker(), "mod_ssl.c",
                                "mod_access_compat.c"))) {
        pass_rules(way, world);
    }
    if ((world->flags & SZ_MAY_BE_STRICT)
        && (world->flags & (SZ_NEEDS_TLS | SZ_MAY_REFUSE))) {
        way->viewer->doubt = "under SSLOptions StrictRequire, Satisfy Any may "
                             "or may not lift a TLS check";
        refuse(way, NULL);
    }
}

static void pass_world(passage *way, const sz_world *world)
{
    if (world->flags & SZ_OVERRULES) {
        lose_sight(way, world->doubt);
        return;
    }

    unsigned access = check_access(way, world);

    if (!satisfies_any(way, world)) {
        if (access & FAILS) {
            refuse(way, NULL);
        }
        if (access & PASSES) {
            pass_rules(way, world);
        }
        return;
    }
    if (access & PASSES) {
        admit(way, world, world->tls_user ? &way->viewer->somebody : NULL,
              MET_A_RULE);
    }
    if (access & FAILS) {
        pass_rules_instead(way, world);
    }
}

/* Whether every section that surely applies in `one` may apply in `other`. */
static int is_within(const sz_hop *one, const sz_hop *other)
{
    for (int i = 0; i < one->step_count; i++) {
        int j = 0;

        while (j < other->step_count
               && other->steps[j].section != one->steps[i].section) {
            j++;
        }
        if (j == other->step_count && !(one->steps[i].flags & SZ_STEP_MAYBE)) {
            return 0;
        }
    }
    return 1;
}

/* httpd may skip the checks of a hop that has the very sections of the one
 * before it. That shows only if they would now come out otherwise. */
static int may_be_skipped(const sz_hop *hop, const sz_hop *before)
{
    return before
           && (hop->method_number != before->method_number
               || hop->pin_count != before->pin_count
               || memcmp(hop->pins, before->pins,
                         (apr_size_t)hop->pin_count * sizeof(sz_pin))
                      != 0)
           && is_within(hop, before) && is_within(before, hop);
}

static void pass_hop(passage *way, const sz_hop *hop)
{
    int is_skippable = may_be_skipped(hop, way->hop);
    apr_uint64_t branches = way->branches;
    sz_viewer *viewer = way->viewer;
    sz_worlds worlds;

    way->hop = hop;
    way->admitted = 0;
    way->certain = MET_A_RULE | WAS_VOUCHED_FOR;
    way->oauth2_looks_back = hop->is_subrequest || viewer->has_met_oauth2;
    viewer->earlier_login = way->login;
    sz_worlds_find(&worlds, viewer, way->hop);
    if (!worlds.count) {
        lose_sight(way, "too many sections cover only some of its requests");
    }
    for (int i = 0; i < worlds.count; i++) {
        pass_world(way, &worlds.items[i]);
        if (is_skippable
            && (branches == ANY_BRANCHES
                || branches == worlds.items[i].branches)) {
            note_admission(way, &worlds.items[i]);
            way->certain = 0;
            way->login = way->login == viewer->earlier_login
                             ? way->login
                             : &viewer->somebody;
            viewer->doubt =
                "httpd may or may not check an internal redirect again";
        }
    }
    if (worlds.count > 1) {
        viewer->partial = worlds.cause;
    }
}

int sz_course_is_open(sz_viewer *viewer, const sz_course *course)
{
    /* The best caller is never turned away by a rewrite. */
    if (!viewer->r) {
        return viewer->pretence != SZ_PRETEND_BEST || !course->premise_count
               || course->ending == SZ_ENDS_SERVED
               || course->ending == SZ_ENDS_UNREAD;
    }
    for (int i = 0; i < course->premise_count; i++) {
        const sz_premise *premise = &course->premises[i];
        sz_match match =
            sz_viewer_test(viewer, viewer->gates->own_hop, premise->condition);

        if ((match == SZ_ALWAYS) != premise->is_met) {
            return 0;
        }
    }
    return 1;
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
        way->prospects |= SZ_MAY_BE_ADMITTED;
    }
}

static sz_prospects follow(sz_viewer *viewer, const sz_gate *gate,
                           const sz_course *course)
{
    passage way = {.viewer = viewer};
    unsigned certain = 0;

    viewer->has_met_oauth2 = 0;
    for (int i = 0; i < course->hop_count; i++) {
        pass_hop(&way, course->hops[i]);
        if (!way.admitted) {
            return way.prospects;
        }
        certain |= way.certain;
    }
    if (course->ending == SZ_ENDS_SERVED) {
        arrive(&way, gate, certain);
    }
    else if (course->ending == SZ_ENDS_REFUSED) {
        refuse(&way, course->reason);
    }
    else {
        lose_sight(&way, course->reason);
    }
    return way.prospects;
}

static sz_prospects follow_all(sz_viewer *viewer, const sz_gate *gate,
                               int first, int count)
{
    sz_prospects prospects = 0;

    for (int i = first; i < first + count; i++) {
        if (sz_course_is_open(viewer, gate->courses[i])) {
            prospects |= follow(viewer, gate, gate->courses[i]);
        }
    }
    return prospects;
}

sz_prospects sz_decide(sz_viewer *viewer, const sz_gate *gate)
{
    viewer->doubt = viewer->refusal = NULL;
    viewer->partial = NULL;

    sz_prospects prospects = follow_all(viewer, gate, 0, gate->course_count);

    if (gate->odd_count && sz_verdict_of(prospects) == SZ_DENY) {
        const char *refusal = viewer->refusal;

        prospects |=
            follow_all(viewer, gate, gate->course_count, gate->odd_count);
        viewer->refusal = refusal;
        viewer->doubt = "it is refused, unless a path value starts with a dot "
                        "or ends in a slash";
    }
    return prospects;
}

const char *sz_decision_reason(const sz_viewer *viewer, sz_prospects prospects)
{
    const char *refusal = viewer->refusal ? viewer->refusal : "its rules";

    switch (sz_verdict_of(prospects)) {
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
