#include "visibility/decide/require_ask.h"

#include "apr_lib.h"
#include "httpd.h"
#include "http_config.h"
#include "http_ssl.h"
#include "util_varbuf.h"

#include "dispatch/loan.h"
#include "visibility/decide/persona_caller.h"
#include "visibility/decide/route_config.h"
#include "visibility/decide/stand_in.h"

/* mod_authz_groupfile's own limit. */
#define MAX_GROUP_LINE ((apr_size_t)16 * 1024 * 1024)

static bool has_member(const char *members, const char *user, apr_pool_t *pool)
{
    /* Only a backslash can make a name differ from its spelling. */
    if (!ap_strstr_c(members, user) && !ap_strchr_c(members, '\\')) {
        return false;
    }
    while (*members) {
        if (strcmp(ap_getword_conf(pool, &members), user) == 0) {
            return true;
        }
    }
    return false;
}

/* The groups of one user in one file. */
typedef struct {
    apr_table_t *names;
    const char *fault;
} memberships;

/* As groups_for_user() of mod_authz_groupfile. */
static memberships read_groups(const char *path, const char *user,
                               apr_pool_t *pool)
{
    apr_table_t *groups = apr_table_make(pool, 8);
    ap_configfile_t *file;
    struct ap_varbuf line;
    apr_pool_t *scratch;

    if (!path) {
        return (memberships){groups, "the route has no AuthGroupFile"};
    }

    apr_status_t status = ap_pcfg_openfile(&file, pool, path);

    if (status != APR_SUCCESS) {
        return (memberships){
            groups, apr_psprintf(pool, "the group file %s cannot be read: %pm",
                                 path, &status)};
    }
    apr_pool_create(&scratch, pool);
    ap_varbuf_init(pool, &line, 2048);
    while (ap_varbuf_cfg_getline(&line, file, MAX_GROUP_LINE) == APR_SUCCESS) {
        const char *colon = line.buf[0] == '#' ? NULL : strchr(line.buf, ':');

        if (colon && has_member(colon + strspn(colon, ":"), user, scratch)) {
            while (colon > line.buf && apr_isspace(colon[-1])) {
                colon--;
            }
            apr_table_setn(
                groups,
                apr_pstrmemdup(pool, line.buf, (apr_size_t)(colon - line.buf)),
                "");
        }
        apr_pool_clear(scratch);
    }
    ap_cfg_closefile(file);
    ap_varbuf_free(&line);
    apr_pool_destroy(scratch);
    return (memberships){groups, NULL};
}

/* mod_authz_groupfile would read the whole file for each line that asks. */
static const memberships *groups_of(const sz_require_eval *eval,
                                    const sz_merged_config *merged)
{
    apr_pool_t *pool = eval->viewer->pool;
    sz_memo_key key = {.kind = SZ_MEMO_GROUPS,
                       .settings = merged->settings[SZ_SETTING_GROUP_FILE],
                       .authn = eval->authn};
    void **groups = &sz_viewer_memo(eval->viewer, key)->object;

    if (!*groups) {
        memberships found =
            read_groups(merged->group_file, eval->authn->user, pool);

        *groups = apr_pmemdup(pool, &found, sizeof(found));
    }
    return *groups;
}

/* As group_check_authorization(). */
static authz_status ask_group_file(const sz_require_eval *eval,
                                   const sz_merged_config *merged,
                                   const sz_expr *names, request_rec *r)
{
    const apr_table_t *groups = groups_of(eval, merged)->names;
    const char *error = NULL;
    const char *wanted = ap_expr_str_exec(r, names->expr, &error);

    while (!error && *wanted) {
        const char *name = ap_getword_conf(r->pool, &wanted);

        if (!*name) {
            break;
        }
        if (apr_table_get(groups, name)) {
            return AUTHZ_GRANTED;
        }
    }
    return AUTHZ_DENIED;
}

/* As expr_check_authorization() of mod_authz_core. */
static authz_status ask_expression(const sz_merged_config *merged,
                                   const sz_require_line *leaf,
                                   const sz_expr *condition, request_rec *r)
{
    /* One login serves "Basic" and "basic", but %{AUTH_TYPE} is as written. */
    if (r->ap_auth_type && merged->auth_type
        && ap_cstr_casecmp(r->ap_auth_type, merged->auth_type) == 0) {
        r->ap_auth_type = (char *)merged->auth_type;
    }

    int result = sz_expr_test(condition, r);

    if (result) {
        return result > 0 ? AUTHZ_GRANTED : AUTHZ_GENERAL_ERROR;
    }
    return leaf->condition->reads & SZ_READS_USER ? AUTHZ_DENIED_NO_USER
                                                  : AUTHZ_DENIED;
}

static authz_status run(const sz_require_line *leaf, request_rec *r)
{
    apr_table_setn(r->notes, AUTHZ_PROVIDER_NAME_NOTE, leaf->name);
    return leaf->provider->check_authorization(r, leaf->args,
                                               leaf->parsed_args);
}

/* mod_oauth2 3.3 keeps the request that authenticated, and writes to that. */
static authz_status run_beside(const sz_require_line *leaf,
                               request_rec *stand_in, request_rec *real)
{
    const struct ap_logconf *log = real->log;
    apr_table_t *env = real->subprocess_env;
    apr_table_t *headers = real->err_headers_out;

    real->log = stand_in->log;
    real->subprocess_env = stand_in->subprocess_env;
    real->err_headers_out = stand_in->err_headers_out;

    authz_status status = run(leaf, stand_in);

    real->log = log;
    real->subprocess_env = env;
    real->err_headers_out = headers;
    return status;
}

/* mod_authnz_ldap holds a connection for each check until its request ends, so
 * each gets a request of its own. It finds the user's entry again by name. */
static authz_status ask_directory(const sz_require_eval *eval,
                                  const sz_merged_config *merged,
                                  const sz_require_line *leaf,
                                  const sz_expr *condition)
{
    request_rec *r = sz_stand_in_make(eval->viewer, eval->check);

    r->per_dir_config = sz_route_config_vector(eval->viewer, merged, false);
    r->user = eval->authn->user;
    if (condition) {
        sz_expr_prepare(condition, r);
    }

    authz_status status = run(leaf, r);

    apr_pool_destroy(r->pool);
    return status;
}

static bool reads_realm(const sz_require_line *leaf)
{
    return (leaf->traits & SZ_PROVIDER_READS_REALM) != 0;
}

static authz_status ask_provider(const sz_require_eval *eval,
                                 const sz_require_line *leaf, request_rec *r)
{
    apr_table_t *as_sent = r->headers_in;

    if (leaf->traits & SZ_PROVIDER_MAY_READ_METHOD) { /* and any header too */
        r->headers_in = sz_stand_in_edited_headers(r);
    }
    sz_loan_lend(eval->viewer->lender, r);

    authz_status status = eval->authn->is_endpoints
                              ? run_beside(leaf, r, eval->viewer->r)
                              : run(leaf, r);

    sz_loan_adopt(eval->viewer->lender, r);
    r->headers_in = as_sent;
    return status;
}

/* The token modules find their claims only where they have verified a token. */
static authz_status ask_claims_of_persona(const sz_require_eval *eval,
                                          const sz_require_line *leaf,
                                          const sz_expr *condition,
                                          request_rec *r)
{
    const sz_auth_traits *auth = eval->authn->auth;
    bool is_openidc = (leaf->traits & SZ_PROVIDER_NEEDS_BEARER) != 0;
    const char *error = NULL;
    const char *words =
        condition ? ap_expr_str_exec(r, condition->expr, &error) : leaf->args;

    if (!auth || !auth->has_claims || !*eval->authn->user || error
        || (!is_openidc && !auth->uses_oauth2_cache)) {
        return AUTHZ_DENIED;
    }
    if (!eval->viewer->persona->claims
        || strcmp(leaf->name, "claims_expr") == 0) {
        return AUTHZ_GENERAL_ERROR;
    }
    return sz_persona_has_claim(eval->viewer->persona, words, is_openidc,
                                r->pool);
}

static authz_status ask(const sz_require_eval *eval,
                        const sz_merged_config *merged,
                        const sz_require_line *leaf, const sz_expr *condition)
{
    sz_viewer *viewer = eval->viewer;

    if (leaf->traits & SZ_PROVIDER_NEEDS_ENV) {
        return run(leaf,
                   sz_route_config_env_request(viewer, eval->check, merged));
    }
    if (sz_starts_with(leaf->name, "ldap-")
        && !(merged->flags & SZ_ACCESS_NEEDS_OWN_LOGIN)) {
        return ask_directory(eval, merged, leaf, condition);
    }
    if ((merged->flags & SZ_ACCESS_NEEDS_OWN_LOGIN)
        && eval->authn->is_endpoints) {
        /* Only a policy or an alias has asked for that. */
        return AUTHZ_GENERAL_ERROR;
    }

    request_rec *r = sz_stand_in_of(viewer, eval->authn, eval->check);

    r->per_dir_config =
        leaf->traits & SZ_PROVIDER_NEEDS_SETTINGS
            ? sz_route_config_vector(viewer, merged, reads_realm(leaf))
            : r->server->lookup_defaults;
    if (condition) {
        sz_expr_prepare(condition, r);
        if (leaf->kind == SZ_REQUIRE_CONDITION) {
            return ask_expression(merged, leaf, condition, r);
        }
        if (leaf->kind == SZ_REQUIRE_GROUP) {
            return ask_group_file(eval, merged, condition, r);
        }
    }
    if (viewer->persona && (leaf->traits & SZ_PROVIDER_READS_CLAIMS)) {
        return ask_claims_of_persona(eval, leaf, condition, r);
    }
    if (viewer->persona && strcmp(leaf->name, "ssl") == 0) {
        return ap_ssl_conn_is_ssl(r->connection) ? AUTHZ_GRANTED : AUTHZ_DENIED;
    }
    return ask_provider(eval, leaf, r);
}

static authz_status ask_once(const sz_require_eval *eval,
                             const sz_merged_config *merged,
                             const sz_require_line *leaf,
                             const sz_expr *condition)
{
    bool reads_method = (leaf->traits & SZ_PROVIDER_MAY_READ_METHOD)
                        || (condition && (condition->reads & SZ_READS_METHOD));
    bool reads_env = (leaf->traits & SZ_PROVIDER_NEEDS_ENV) != 0;
    sz_memo_key key = {
        .kind = SZ_MEMO_LEAF,
        .method = reads_method ? eval->check->method_number : 0,
        .leaf = sz_mix(leaf->digest, reads_realm(leaf) ? merged->realm : 0),
        .settings = sz_merged_config_settings_digest(merged),
        .authn = eval->authn,
        .subject = reads_env ? (const void *)eval->check : condition};
    sz_memo *memo = sz_viewer_memo(eval->viewer, key);

    if (!memo->has_answer) {
        if (!sz_viewer_has_time(eval->viewer)) {
            return AUTHZ_GENERAL_ERROR;
        }
        memo->answer = (int)ask(eval, merged, leaf, condition);
        memo->has_answer = true;
    }
    return (authz_status)memo->answer;
}

/* With the settings of the line's <AuthzProviderAlias>, in `aliased`. */
static const sz_merged_config *config_of(const sz_require_eval *eval,
                                         const sz_require_line *leaf,
                                         sz_merged_config *aliased)
{
    if (!leaf->scope) {
        return eval->merged;
    }
    *aliased = *eval->merged;
    sz_merged_config_add_settings(aliased, leaf->scope, eval->viewer->pool);
    return aliased;
}

/* mod_oauth2 has no patterns, but passes each claim on in a variable. */
static bool is_in_list_claim(const sz_require_eval *eval,
                             const sz_require_line *leaf)
{
    const sz_viewer *viewer = eval->viewer;
    const request_rec *login =
        eval->authn->is_endpoints ? viewer->r : eval->authn->request;
    const char *scope = leaf->args + strlen(leaf->list_claim) + strlen(":");
    const char *list = NULL;

    if (!eval->authn->auth || !eval->authn->auth->uses_oauth2_cache) {
        return false;
    }
    if (viewer->persona) {
        list = json_string_value(
            json_object_get(viewer->persona->claims, leaf->list_claim));
    }
    else if (login) {
        list = apr_table_get(
            login->subprocess_env,
            apr_pstrcat(viewer->pool, "OAUTH2_CLAIM_", leaf->list_claim, NULL));
    }
    while (list && *list) {
        if (strcmp(ap_getword_white(viewer->pool, &list), scope) == 0) {
            return true;
        }
    }
    return false;
}

authz_status sz_require_ask(const sz_require_eval *eval,
                            const sz_require_line *leaf,
                            const sz_expr *condition)
{
    if (condition && (leaf->traits & SZ_PROVIDER_IGNORES_CALLER)) {
        return condition->constant == SZ_ALWAYS ? AUTHZ_GRANTED : AUTHZ_DENIED;
    }
    if (leaf->traits & SZ_PROVIDER_IGNORES_CALLER) {
        return leaf->provider->check_authorization(
            &(request_rec){.method_number = eval->check->method_number},
            leaf->args, leaf->parsed_args);
    }

    if (leaf->list_claim && is_in_list_claim(eval, leaf)) {
        return AUTHZ_GRANTED;
    }

    sz_merged_config aliased;
    const sz_merged_config *merged = config_of(eval, leaf, &aliased);

    return leaf->traits & SZ_PROVIDER_IS_COSTLY
               ? ask_once(eval, merged, leaf, condition)
               : ask(eval, merged, leaf, condition);
}

const char *sz_require_group_fault(const sz_require_eval *eval,
                                   const sz_require_line *leaf)
{
    sz_merged_config aliased;

    return groups_of(eval, config_of(eval, leaf, &aliased))->fault;
}
