/* Who a route would take the caller to be. */
#include "http_request.h"
#include "http_ssl.h"

#include "authz/hook.h"
#include "authz/viewer.h"
#include "server/log.h"

const sz_world *sz_viewer_own_world(sz_viewer *viewer)
{
    if (!viewer->own_worlds) {
        viewer->own_worlds = apr_palloc(viewer->pool, sizeof(sz_worlds));
        sz_worlds_find(viewer->own_worlds, viewer, viewer->gates->own_hop);
    }
    return viewer->own_worlds->count == 1 ? viewer->own_worlds->items : NULL;
}

static sz_identity *find(sz_viewer *viewer, apr_uint64_t digest)
{
    sz_identity *identity = viewer->identities;

    while (identity && identity->digest != digest) {
        identity = identity->next;
    }
    return identity;
}

static sz_identity *add(sz_viewer *viewer, apr_uint64_t digest,
                        sz_auth_type type, sz_identity_state state)
{
    sz_identity *identity = apr_palloc(viewer->pool, sizeof(*identity));

    *identity = (sz_identity){.state = state,
                              .type = type,
                              .digest = digest,
                              .next = viewer->identities};
    viewer->identities = identity;
    return identity;
}

sz_identity *sz_viewer_first_identity(sz_viewer *viewer, const sz_world *world)
{
    request_rec *r = viewer->r;

    /* mod_ssl ignores SSLUserName here under FakeBasicAuth. */
    if (!world->tls_user || (world->flags & SZ_FAKES_LOGIN)) {
        return &viewer->nobody;
    }

    apr_uint64_t digest = sz_digest_text(0, world->tls_user);
    sz_identity *identity = find(viewer, digest);

    if (!identity) {
        const char *user =
            r ? ap_ssl_var_lookup(r->pool, r->server, r->connection, r,
                                  world->tls_user)
              : "anyone";

        identity = add(viewer, digest, SZ_AUTH_NONE, SZ_IDENTITY_NONE);
        if (user && *user) {
            identity->state = SZ_IDENTITY_KNOWN;
            identity->user = apr_pstrdup(viewer->pool, user);
        }
    }
    return identity;
}

static int is_runnable(const sz_world *world)
{
    return world->auth_type >= SZ_AUTH_BASIC
           && world->auth_type <= SZ_AUTH_OAUTH2
           && !(world->flags & SZ_HIDES_USER);
}

static int has_scheme(const sz_viewer *viewer, sz_auth_type type)
{
    const char *credentials = apr_table_get(viewer->headers, "Authorization");

    return credentials
           && sz_starts_with(credentials,
                             type == SZ_AUTH_BASIC ? "Basic " : "Bearer ");
}

/* A call does not carry the endpoint's query, where a token may have been. */
static int is_endpoints_login(sz_viewer *viewer, const sz_world *world)
{
    const request_rec *r = viewer->r;

    if (!viewer->may_reuse_login || !r->user || !*r->user || r->args
        || world->auth_type == SZ_AUTH_OTHER
        || (world->flags & (SZ_HIDES_USER | SZ_NEEDS_OWN_LOGIN))) {
        return 0;
    }

    const sz_world *own = sz_viewer_own_world(viewer);

    return own && !own->tls_user
           && sz_world_digest(own, SZ_AUTHN_SETTING_COUNT)
                  == sz_world_digest(world, SZ_AUTHN_SETTING_COUNT);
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
static void take_over_login(sz_viewer *viewer, sz_identity *identity)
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
    identity->state = SZ_IDENTITY_KNOWN;
    identity->user = r->user;
    identity->request = copy;
    identity->is_endpoints = 1;
}

static void authenticate(sz_viewer *viewer, sz_identity *identity,
                         const sz_hop *hop, const sz_world *world)
{
    request_rec *stand_in = sz_viewer_request(viewer, identity, hop);

    stand_in->per_dir_config = sz_viewer_vector(viewer, world);
    sz_avoid_login_cache(stand_in);

    int status = ap_run_check_user_id(stand_in);

    identity->user = stand_in->user;
    identity->was_presented = has_scheme(viewer, world->auth_type);
    if (status == HTTP_UNAUTHORIZED || status == HTTP_FORBIDDEN) {
        identity->state = SZ_IDENTITY_REFUSED;
    }
    else {
        identity->state = status == OK && stand_in->user ? SZ_IDENTITY_KNOWN
                                                         : SZ_IDENTITY_BROKEN;
    }
}

sz_identity *sz_viewer_identify(sz_viewer *viewer, const sz_hop *hop,
                                const sz_world *world)
{
    int is_exempt = world->auth_type == SZ_AUTH_OAUTH20
                    && hop->method_number == M_OPTIONS
                    && (!viewer->r || !has_scheme(viewer, SZ_AUTH_OAUTH20));
    apr_uint64_t digest =
        sz_world_digest(world, SZ_AUTHN_SETTING_COUNT) + (unsigned)is_exempt;
    sz_identity *identity = find(viewer, digest);

    if (identity) {
        return identity;
    }
    identity = add(viewer, digest, world->auth_type, SZ_IDENTITY_UNKNOWN);
    /* mod_oauth2 looks for a token in this variable by default. */
    if (world->auth_type == SZ_AUTH_OAUTH2
        && sz_variable_may_be_set(&viewer->gates->variables, "access_token")) {
        return identity;
    }
    if (!sz_world_authenticates(world)) {
        identity->state = world->flags & SZ_HIDES_USER ? SZ_IDENTITY_UNKNOWN
                                                       : SZ_IDENTITY_BROKEN;
    }
    else if (!viewer->r) {
        if (is_runnable(world) || world->auth_type == SZ_AUTH_SESSION) {
            identity->state = SZ_IDENTITY_KNOWN;
            identity->user = "anyone";
        }
    }
    else if (!is_exempt && is_endpoints_login(viewer, world)) {
        take_over_login(viewer, identity);
    }
    else if (is_runnable(world)) {
        authenticate(viewer, identity, hop, world);
    }
    return identity;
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
static int was_accepted(const sz_viewer *viewer, int is_basic)
{
    request_rec *r = viewer->r;
    const char *type = r->user ? ap_auth_type(r) : NULL;

    for (const sz_identity *at = viewer->identities; at; at = at->next) {
        if (at->state == SZ_IDENTITY_KNOWN && at->was_presented) {
            return 1;
        }
    }
    return type && sz_starts_with(type, is_basic ? "Basic" : "oauth2");
}

void sz_viewer_report_failure(sz_viewer *viewer)
{
    const sz_identity *failed = viewer->identities;

    while (
        failed
        && !(failed->state == SZ_IDENTITY_REFUSED && failed->was_presented)) {
        failed = failed->next;
    }
    if (!failed || viewer->has_reported
        || was_accepted(viewer, failed->type == SZ_AUTH_BASIC)) {
        return;
    }
    viewer->has_reported = 1;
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
