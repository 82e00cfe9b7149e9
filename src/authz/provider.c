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
    struct {
        apr_uint64_t file;
        const void *identity;
        const void *tag;
    } key = {world->settings[SZ_SETTING_GROUP_FILE], judge->identity, NULL};
    void **groups = sz_viewer_memo(judge->viewer, &key, sizeof(key));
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

static authz_status ask_expression(const sz_leaf *leaf,
                                   const sz_condition *condition,
                                   request_rec *r)
{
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

static authz_status ask(const sz_judge *judge, const sz_world *world,
                        const sz_leaf *leaf, const sz_condition *condition)
{
    sz_viewer *viewer = judge->viewer;

    if (leaf->traits & SZ_NEEDS_ENV) {
        return run(leaf, sz_viewer_env_request(viewer, judge->hop, world));
    }

    request_rec *r = sz_viewer_request(viewer, judge->identity, judge->hop);

    r->per_dir_config = leaf->traits & SZ_NEEDS_SETTINGS
                            ? sz_viewer_vector(viewer, world)
                            : r->server->lookup_defaults;
    if (leaf->kind == SZ_LEAF_CONDITION) {
        return ask_expression(leaf, condition, r);
    }
    if (condition) {
        sz_condition_prepare(condition, r);
    }
    if (leaf->kind == SZ_LEAF_GROUP) {
        return ask_group_file(judge, world, condition, r);
    }
    return judge->identity->is_endpoints ? run_beside(leaf, r, viewer->r)
                                         : run(leaf, r);
}

static authz_status ask_once(const sz_judge *judge, const sz_world *world,
                             const sz_leaf *leaf, const sz_condition *condition)
{
    static const authz_status statuses[] = {AUTHZ_DENIED, AUTHZ_GRANTED,
                                            AUTHZ_NEUTRAL, AUTHZ_GENERAL_ERROR,
                                            AUTHZ_DENIED_NO_USER};
    int reads_method = (leaf->traits & SZ_MAY_READ_METHOD)
                       || (condition && (condition->reads & SZ_READS_METHOD));
    struct {
        apr_uint64_t leaf;
        apr_uint64_t settings;
        const void *identity;
        const void *condition;
        apr_int64_t method;
    } key = {leaf->digest, sz_world_digest(world, SZ_SETTING_COUNT),
             judge->identity, condition,
             reads_method ? judge->hop->method_number : -1};
    const authz_status **answer =
        (const authz_status **)sz_viewer_memo(judge->viewer, &key, sizeof(key));

    if (!*answer) {
        unsigned status = ask(judge, world, leaf, condition);

        *answer =
            &statuses[status < SZ_COUNT_OF(statuses) ? status
                                                     : AUTHZ_GENERAL_ERROR];
    }
    return **answer;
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
