#include "visibility/decide/authn.h"

#include "http_request.h"
#include "http_ssl.h"

#include "dispatch/loan.h"
#include "httpd/hook.h"
#include "httpd/log.h"
#include "visibility/decide/persona_caller.h"
#include "visibility/decide/route_config.h"
#include "visibility/decide/stand_in.h"

static sz_authn *find(sz_viewer *viewer, apr_uint64_t digest)
{
    sz_authn *authn = viewer->authns;

    while (authn && authn->digest != digest) {
        authn = authn->next;
    }
    return authn;
}

static sz_authn *add(sz_viewer *viewer, apr_uint64_t digest,
                     const sz_auth_traits *auth, sz_authn_state state)
{
    sz_authn *authn = apr_palloc(viewer->pool, sizeof(*authn));

    *authn = (sz_authn){
        .state = state, .auth = auth, .digest = digest, .next = viewer->authns};
    viewer->authns = authn;
    return authn;
}

sz_authn *sz_authn_at_first(sz_viewer *viewer, const sz_merged_config *merged)
{
    request_rec *r = viewer->r;

    /* mod_ssl ignores SSLUserName here under FakeBasicAuth. */
    if (!merged->tls_user || (merged->flags & SZ_ACCESS_FAKES_LOGIN)) {
        return &viewer->nobody;
    }

    apr_uint64_t digest = sz_digest_text(0, merged->tls_user);
    sz_authn *authn = find(viewer, digest);

    if (!authn) {
        const char *user =
            r ? ap_ssl_var_lookup(r->pool, r->server, r->connection, r,
                                  merged->tls_user)
              : "anyone";

        authn = add(viewer, digest, NULL, SZ_AUTHN_NONE);
        if (user && *user) {
            authn->state = SZ_AUTHN_KNOWN;
            authn->user = apr_pstrdup(viewer->pool, user);
        }
    }
    return authn;
}

static bool has_scheme(sz_viewer *viewer, const sz_auth_traits *auth)
{
    const char *credentials =
        viewer->persona ? sz_persona_scheme(viewer)
                        : apr_table_get(viewer->headers, "Authorization");

    return credentials && auth->scheme
           && sz_starts_with(credentials, auth->scheme);
}

/* A call does not carry the endpoint's query, where a token may have been. */
static bool is_endpoints_login(sz_viewer *viewer,
                               const sz_merged_config *merged)
{
    const request_rec *r = viewer->r;

    if (!viewer->may_reuse_login || !r->user || !*r->user || r->args
        || !merged->auth->name || (merged->flags & SZ_ACCESS_NEEDS_OWN_LOGIN)) {
        return false;
    }

    const sz_merged_config *own = sz_route_config_of_endpoint(viewer);

    return own && !own->tls_user
           && sz_merged_config_login_digest(own)
                  == sz_merged_config_login_digest(merged);
}

/* mod_authnz_ldap has freed part of its state by now. */
static ap_conf_vector_t *copy_module_state(const request_rec *r)
{
    ap_conf_vector_t *copy = ap_create_request_config(r->pool);

    for (const module *at = ap_top_module; at; at = at->next) {
        if (strcmp(at->name, "mod_authnz_ldap.c") != 0) {
            ap_set_module_config(copy, at,
                                 ap_get_module_config(r->request_config, at));
        }
    }
    return copy;
}

/* The copy keeps the pool, where the token modules have left the claims. */
static void take_over_login(sz_viewer *viewer, sz_authn *authn)
{
    request_rec *r = viewer->r;
    request_rec *copy = apr_pmemdup(r->pool, r, sizeof(*r));

    copy->connection = sz_stand_in_connection(viewer);
    copy->output_filters = copy->connection->output_filters;
    copy->proto_output_filters = copy->output_filters;
    copy->input_filters = copy->connection->input_filters;
    copy->proto_input_filters = copy->input_filters;
    copy->request_config = copy_module_state(r);
    copy->log = sz_silent_log();
    copy->headers_in = apr_table_copy(r->pool, viewer->headers);
    copy->headers_out = apr_table_make(r->pool, 1);
    copy->err_headers_out = apr_table_make(r->pool, 1);
    copy->subprocess_env = apr_table_make(r->pool, 1);
    copy->notes = apr_table_copy(r->pool, r->notes);
    authn->state = SZ_AUTHN_KNOWN;
    authn->user = r->user;
    authn->request = copy;
    authn->is_endpoints = true;
}

static void authenticate(sz_viewer *viewer, sz_authn *authn,
                         const sz_access_check *check,
                         const sz_merged_config *merged)
{
    request_rec *stand_in = sz_stand_in_of(viewer, authn, check);

    stand_in->per_dir_config = sz_route_config_vector(viewer, merged, false);
    sz_avoid_login_cache(stand_in);
    sz_loan_lend(viewer->lender, stand_in);

    int status = ap_run_check_user_id(stand_in);

    sz_loan_adopt(viewer->lender, stand_in);
    authn->user = stand_in->user;
    authn->was_presented = has_scheme(viewer, merged->auth);
    if (status == HTTP_UNAUTHORIZED || status == HTTP_FORBIDDEN) {
        authn->state = SZ_AUTHN_REFUSED;
    }
    else {
        authn->state =
            status == OK && stand_in->user ? SZ_AUTHN_KNOWN : SZ_AUTHN_BROKEN;
    }
}

static void pretend_login(sz_viewer *viewer, sz_authn *authn,
                          const sz_access_check *check,
                          const sz_merged_config *merged)
{
    authn->state = sz_persona_log_in(viewer, check, merged);
    authn->was_presented = has_scheme(viewer, merged->auth);
    if (authn->state == SZ_AUTHN_KNOWN) {
        authn->user = apr_pstrdup(viewer->pool, viewer->persona->user);
        sz_stand_in_of(viewer, authn, check)->ap_auth_type =
            apr_pstrdup(viewer->pool, merged->auth_type);
    }
}

/* The credential is somewhere that listing does not look. */
static bool is_out_of_sight(const sz_viewer *viewer,
                            const sz_merged_config *merged)
{
    const char *variable = merged->auth ? merged->auth->token_variable : NULL;

    return (merged->flags & SZ_ACCESS_HIDES_USER)
           || (variable
               && sz_env_may_be_set(&viewer->gates->variables, variable));
}

sz_authn *sz_authn_log_in(sz_viewer *viewer, const sz_access_check *check,
                          const sz_merged_config *merged)
{
    const sz_auth_traits *auth = merged->auth;
    bool is_exempt = auth && auth->exempts_options
                     && check->method_number == M_OPTIONS && viewer->r
                     && !has_scheme(viewer, auth);
    apr_uint64_t digest =
        sz_merged_config_login_digest(merged) + (is_exempt ? 1 : 0);
    sz_authn *authn = find(viewer, digest);

    if (authn) {
        return authn;
    }
    authn = add(viewer, digest, auth, SZ_AUTHN_UNKNOWN);
    if (is_out_of_sight(viewer, merged)) {
        return authn;
    }
    if (!auth) {
        authn->state = SZ_AUTHN_BROKEN;
    }
    else if (is_exempt && viewer->persona) {
        authn->state = SZ_AUTHN_KNOWN;
        authn->user = "";
    }
    else if (!viewer->r) {
        bool can_know = auth->is_repeatable || auth->has_session;

        authn->state = can_know ? SZ_AUTHN_KNOWN : SZ_AUTHN_UNKNOWN;
        authn->user = can_know ? "anyone" : NULL;
    }
    else if (viewer->persona) {
        pretend_login(viewer, authn, check, merged);
    }
    else if (!is_exempt && is_endpoints_login(viewer, merged)) {
        take_over_login(viewer, authn);
    }
    else if (auth->is_repeatable && sz_viewer_has_time(viewer)) {
        authenticate(viewer, authn, check, merged);
    }
    return authn;
}

/* In mod_auth_basic's words and with its id, which fail2ban looks for. */
void sz_authn_log_wrong_password(request_rec *r, const char *user)
{
    ap_log_rerror(APLOG_MARK, APLOG_ERR, 0, r,
                  APLOGNO(01617) "user %s: authentication failure for \"%s\": "
                                 "refused by the routes of its tools",
                  user ? user : "", r->uri);
}

/* A caller who is known to one route and not to another is no attacker. */
static bool was_accepted(const sz_viewer *viewer, const sz_auth_traits *auth)
{
    request_rec *r = viewer->r;
    const sz_auth_traits *own =
        r->user ? sz_auth_traits_of(ap_auth_type(r)) : NULL;

    for (const sz_authn *at = viewer->authns; at; at = at->next) {
        if (at->state == SZ_AUTHN_KNOWN && at->was_presented) {
            return true;
        }
    }
    return own && own->is_repeatable && strcmp(own->scheme, auth->scheme) == 0;
}

void sz_authn_report_failure(sz_viewer *viewer)
{
    const sz_authn *failed = viewer->authns;

    while (failed
           && !(failed->state == SZ_AUTHN_REFUSED && failed->was_presented)) {
        failed = failed->next;
    }
    if (!failed || viewer->has_reported || was_accepted(viewer, failed->auth)) {
        return;
    }
    viewer->has_reported = true;
    if (!failed->auth->has_claims) {
        sz_authn_log_wrong_password(viewer->r, failed->user);
    }
    else {
        ap_log_rerror(APLOG_MARK, APLOG_ERR, 0, viewer->r,
                      SZ_LOGNO(0201) "authentication failure for \"%s\": the "
                                     "routes of its tools refuse the token",
                      viewer->r->uri);
    }
}
