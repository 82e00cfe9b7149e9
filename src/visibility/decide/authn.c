/* Who a route would take the caller to be. */
#include "http_request.h"
#include "http_ssl.h"

#include "httpd/hook.h"
#include "visibility/decide/stand_in.h"
#include "httpd/log.h"

const sz_merged_config *sz_viewer_own_merged(sz_viewer *viewer)
{
    if (!viewer->own_configs) {
        viewer->own_configs =
            apr_palloc(viewer->pool, sizeof(sz_merged_configs));
        sz_merged_configs_find(viewer->own_configs, viewer,
                               viewer->gates->own_check);
    }
    return viewer->own_configs->count == 1 ? viewer->own_configs->items : NULL;
}

static sz_authn *find(sz_viewer *viewer, apr_uint64_t digest)
{
    sz_authn *authn = viewer->authns;

    while (authn && authn->digest != digest) {
        authn = authn->next;
    }
    return authn;
}

static sz_authn *add(sz_viewer *viewer, apr_uint64_t digest, sz_auth_type type,
                     sz_authn_state state)
{
    sz_authn *authn = apr_palloc(viewer->pool, sizeof(*authn));

    *authn = (sz_authn){
        .state = state, .type = type, .digest = digest, .next = viewer->authns};
    viewer->authns = authn;
    return authn;
}

sz_authn *sz_viewer_first_authn(sz_viewer *viewer,
                                const sz_merged_config *merged)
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

        authn = add(viewer, digest, SZ_AUTH_NONE, SZ_AUTHN_NONE);
        if (user && *user) {
            authn->state = SZ_AUTHN_KNOWN;
            authn->user = apr_pstrdup(viewer->pool, user);
        }
    }
    return authn;
}

static bool is_runnable(const sz_merged_config *merged)
{
    return merged->auth_type >= SZ_AUTH_BASIC
           && merged->auth_type <= SZ_AUTH_OAUTH2
           && !(merged->flags & SZ_ACCESS_HIDES_USER);
}

static bool has_scheme(const sz_viewer *viewer, sz_auth_type type)
{
    const char *credentials = apr_table_get(viewer->headers, "Authorization");

    return credentials
           && sz_starts_with(credentials,
                             type == SZ_AUTH_BASIC ? "Basic " : "Bearer ");
}

/* A call does not carry the endpoint's query, where a token may have been. */
static bool is_endpoints_login(sz_viewer *viewer,
                               const sz_merged_config *merged)
{
    const request_rec *r = viewer->r;

    if (!viewer->may_reuse_login || !r->user || !*r->user || r->args
        || merged->auth_type == SZ_AUTH_OTHER
        || (merged->flags
            & (SZ_ACCESS_HIDES_USER | SZ_ACCESS_NEEDS_OWN_LOGIN))) {
        return false;
    }

    const sz_merged_config *own = sz_viewer_own_merged(viewer);

    return own && !own->tls_user
           && sz_merged_config_digest(own, SZ_AUTHN_SETTING_COUNT)
                  == sz_merged_config_digest(merged, SZ_AUTHN_SETTING_COUNT);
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

    copy->connection = sz_viewer_connection(viewer);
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
    request_rec *stand_in = sz_viewer_request(viewer, authn, check);

    stand_in->per_dir_config = sz_viewer_vector(viewer, merged);
    sz_avoid_login_cache(stand_in);

    int status = ap_run_check_user_id(stand_in);

    authn->user = stand_in->user;
    authn->was_presented = has_scheme(viewer, merged->auth_type);
    if (status == HTTP_UNAUTHORIZED || status == HTTP_FORBIDDEN) {
        authn->state = SZ_AUTHN_REFUSED;
    }
    else {
        authn->state =
            status == OK && stand_in->user ? SZ_AUTHN_KNOWN : SZ_AUTHN_BROKEN;
    }
}

sz_authn *sz_viewer_identify(sz_viewer *viewer, const sz_access_check *check,
                             const sz_merged_config *merged)
{
    bool is_exempt = merged->auth_type == SZ_AUTH_OAUTH20
                     && check->method_number == M_OPTIONS
                     && (!viewer->r || !has_scheme(viewer, SZ_AUTH_OAUTH20));
    apr_uint64_t digest =
        sz_merged_config_digest(merged, SZ_AUTHN_SETTING_COUNT)
        + (unsigned)is_exempt;
    sz_authn *authn = find(viewer, digest);

    if (authn) {
        return authn;
    }
    authn = add(viewer, digest, merged->auth_type, SZ_AUTHN_UNKNOWN);
    /* mod_oauth2 looks for a token in this variable by default. */
    if (merged->auth_type == SZ_AUTH_OAUTH2
        && sz_env_may_be_set(&viewer->gates->variables, "access_token")) {
        return authn;
    }
    if (!sz_merged_config_authenticates(merged)) {
        authn->state = merged->flags & SZ_ACCESS_HIDES_USER ? SZ_AUTHN_UNKNOWN
                                                            : SZ_AUTHN_BROKEN;
    }
    else if (!viewer->r) {
        if (is_runnable(merged) || merged->auth_type == SZ_AUTH_SESSION) {
            authn->state = SZ_AUTHN_KNOWN;
            authn->user = "anyone";
        }
    }
    else if (!is_exempt && is_endpoints_login(viewer, merged)) {
        take_over_login(viewer, authn);
    }
    else if (is_runnable(merged)) {
        authenticate(viewer, authn, check, merged);
    }
    return authn;
}

/* In mod_auth_basic's words and with its id, which fail2ban looks for. */
void sz_log_wrong_password(request_rec *r, const char *user)
{
    ap_log_rerror(APLOG_MARK, APLOG_ERR, 0, r,
                  APLOGNO(01617) "user %s: authentication failure for \"%s\": "
                                 "refused by the routes of its tools",
                  user ? user : "", r->uri);
}

/* A caller who is known to one route and not to another is no attacker. */
static bool was_accepted(const sz_viewer *viewer, bool is_basic)
{
    request_rec *r = viewer->r;
    const char *type = r->user ? ap_auth_type(r) : NULL;

    for (const sz_authn *at = viewer->authns; at; at = at->next) {
        if (at->state == SZ_AUTHN_KNOWN && at->was_presented) {
            return true;
        }
    }
    return type && sz_starts_with(type, is_basic ? "Basic" : "oauth2");
}

void sz_viewer_report_failure(sz_viewer *viewer)
{
    const sz_authn *failed = viewer->authns;

    while (failed
           && !(failed->state == SZ_AUTHN_REFUSED && failed->was_presented)) {
        failed = failed->next;
    }
    if (!failed || viewer->has_reported
        || was_accepted(viewer, failed->type == SZ_AUTH_BASIC)) {
        return;
    }
    viewer->has_reported = true;
    if (failed->type == SZ_AUTH_BASIC) {
        sz_log_wrong_password(viewer->r, failed->user);
    }
    else {
        ap_log_rerror(APLOG_MARK, APLOG_ERR, 0, viewer->r,
                      SZ_LOGNO(0201) "authentication failure for \"%s\": the "
                                     "routes of its tools refuse the token",
                      viewer->r->uri);
    }
}
