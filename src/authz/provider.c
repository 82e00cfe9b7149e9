/* Gets the answer of one Require line that reads only the caller. */
#include "apr_lib.h"
#include "httpd.h"
#include "http_config.h"
#include "util_varbuf.h"

#include "authz/hook.h"
#include "authz/judge.h"

/* mod_authz_groupfile's own limit. */
#define MAX_GROUP_LINE ((apr_size_t)16 * 1024 * 1024)

static int has_member(const char *members, const char *user, apr_pool_t *pool)
{
    /* Only a backslash can make a name differ from its spelling. */
    if (!ap_strstr_c(members, user) && !ap_strchr_c(members, '\\')) {
        return 0;
    }
    while (*members) {
        if (strcmp(ap_getword_conf(pool, &members), user) == 0) {
            return 1;
        }
    }
    return 0;
}

static apr_table_t *read_groups(const char *path, const char *user,
                                apr_pool_t *pool)
{
    apr_table_t *groups = apr_table_make(pool, 8);
    ap_configfile_t *file;
    struct ap_varbuf line;
    apr_pool_t *scratch;

    if (!path || ap_pcfg_openfile(&file, pool, path) != APR_SUCCESS) {
        return groups;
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
    return groups;
}

/* mod_authz_groupfile would read the whole file for each line that asks. */
static authz_status ask_group_file(const sz_judge *judge, const sz_world *world,
                                   const sz_condition *names, request_rec *r)
{
    sz_memo_key key = {.kind = SZ_MEMO_GROUPS,
                       .settings = world->settings[SZ_SETTING_GROUP_FILE],
                       .identity = judge->identity};
    void **groups = &sz_viewer_memo(judge->viewer, key)->object;
    const char *error = NULL;

    if (!*groups) {
        *groups = read_groups(world->group_file, r->user, judge->viewer->pool);
    }

    const char *wanted = ap_expr_str_exec(r, names->expr, &error);

    while (!error && *wanted) {
        const char *name = ap_getword_conf(r->pool, &wanted);

        if (!*name) {
            break;
        }
        if (apr_table_get(*groups, name)) {
            return AUTHZ_GRANTED;
        }
    }
    return AUTHZ_DENIED;
}

static authz_status ask_expression(const sz_world *world, const sz_leaf *leaf,
                                   const sz_condition *condition,
                                   request_rec *r)
{
    /* One login serves "Basic" and "basic", but %{AUTH_TYPE} is as written. */
    if (r->ap_auth_type && world->auth_type_text
        && ap_cstr_casecmp(r->ap_auth_type, world->auth_type_text) == 0) {
        r->ap_auth_type = (char *)world->auth_type_text;
    }

    int result = sz_condition_test(condition, r);

    if (result) {
        return result > 0 ? AUTHZ_GRANTED : AUTHZ_GENERAL_ERROR;
    }
    return leaf->condition->reads & SZ_READS_USER ? AUTHZ_DENIED_NO_USER
                                                  : AUTHZ_DENIED;
}

static authz_status run(const sz_leaf *leaf, request_rec *r)
{
    apr_table_setn(r->notes, AUTHZ_PROVIDER_NAME_NOTE, leaf->name);
    return leaf->provider->check_authorization(r, leaf->args,
                                               leaf->parsed_args);
}

/* mod_oauth2 keeps the request that authenticated, and writes to that. */
static authz_status run_beside(const sz_leaf *leaf, request_rec *stand_in,
                               request_rec *real)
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
static authz_status ask_directory(const sz_judge *judge, const sz_world *world,
                                  const sz_leaf *leaf,
                                  const sz_condition *condition)
{
    request_rec *r = sz_viewer_new_request(judge->viewer, judge->hop);

    r->per_dir_config = sz_viewer_vector(judge->viewer, world);
    r->user = judge->identity->user;
    if (condition) {
        sz_condition_prepare(condition, r);
    }

    authz_status status = run(leaf, r);

    apr_pool_destroy(r->pool);
    return status;
}

static authz_status ask(const sz_judge *judge, const sz_world *world,
                        const sz_leaf *leaf, const sz_condition *condition)
{
    sz_viewer *viewer = judge->viewer;

    if (leaf->traits & SZ_NEEDS_ENV) {
        return run(leaf, sz_viewer_env_request(viewer, judge->hop, world));
    }
    if (sz_starts_with(leaf->name, "ldap-")
        && !(world->flags & SZ_NEEDS_OWN_LOGIN)) {
        return ask_directory(judge, world, leaf, condition);
    }
    if ((world->flags & SZ_NEEDS_OWN_LOGIN) && judge->identity->is_endpoints) {
        /* Only a policy or an alias has asked for that. */
        return AUTHZ_GENERAL_ERROR;
    }

    request_rec *r = sz_viewer_request(viewer, judge->identity, judge->hop);

    r->per_dir_config = leaf->traits & SZ_NEEDS_SETTINGS
                            ? sz_viewer_vector(viewer, world)
                            : r->server->lookup_defaults;
    if (condition) {
        sz_condition_prepare(condition, r);
        if (leaf->kind == SZ_LEAF_CONDITION) {
            return ask_expression(world, leaf, condition, r);
        }
        if (leaf->kind == SZ_LEAF_GROUP) {
            return ask_group_file(judge, world, condition, r);
        }
    }

    apr_table_t *as_sent = r->headers_in;

    if (leaf->traits & SZ_MAY_READ_METHOD) { /* and so any header too */
        r->headers_in = sz_viewer_edited_headers(r);
    }

    authz_status status = judge->identity->is_endpoints
                              ? run_beside(leaf, r, viewer->r)
                              : run(leaf, r);

    r->headers_in = as_sent;
    return status;
}

static authz_status ask_once(const sz_judge *judge, const sz_world *world,
                             const sz_leaf *leaf, const sz_condition *condition)
{
    int reads_method = (leaf->traits & SZ_MAY_READ_METHOD)
                       || (condition && (condition->reads & SZ_READS_METHOD));
    sz_memo_key key = {.kind = SZ_MEMO_LEAF,
                       .method = reads_method ? judge->hop->method_number : 0,
                       .leaf = leaf->digest,
                       .settings = sz_world_digest(world, SZ_SETTING_COUNT),
                       .identity = judge->identity,
                       .condition = condition};
    sz_memo *memo = sz_viewer_memo(judge->viewer, key);

    if (!memo->has_answer) {
        memo->answer = (int)ask(judge, world, leaf, condition);
        memo->has_answer = 1;
    }
    return (authz_status)memo->answer;
}

authz_status sz_judge_ask(const sz_judge *judge, const sz_leaf *leaf,
                          const sz_condition *condition)
{
    const sz_world *world = judge->world;
    sz_world aliased;

    if (condition && (leaf->traits & SZ_IGNORES_CALLER)) {
        return condition->constant == SZ_ALWAYS ? AUTHZ_GRANTED : AUTHZ_DENIED;
    }
    if (leaf->traits & SZ_IGNORES_CALLER) {
        return leaf->provider->check_authorization(
            &(request_rec){.method_number = judge->hop->method_number},
            leaf->args, leaf->parsed_args);
    }
    if (leaf->scope) {
        aliased = *world;
        sz_world_add_settings(&aliased, leaf->scope, judge->viewer->pool);
        world = &aliased;
    }
    return leaf->traits & SZ_IS_COSTLY ? ask_once(judge, world, leaf, condition)
                                       : ask(judge, world, leaf, condition);
}
