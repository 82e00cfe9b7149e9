#include "authz/policy.h"

#include "http_request.h"
#include "mod_auth.h"

#include "httpd/hook.h"
#include "httpd/log.h"

#define AUTHZ_CORE "mod_authz_core.c"

static apr_array_header_t *policies; /* of sz_policy * */
static module *authz_core;

void sz_policy_reset(apr_pool_t *pconf)
{
    policies = apr_array_make(pconf, 4, sizeof(sz_policy *));
    authz_core = ap_find_linked_module(AUTHZ_CORE);
}

const sz_policy *sz_policy_find(const server_rec *server, const char *name)
{
    return sz_list_find_declared(policies, server, name);
}

/* Counts the Require lines from `first` on, and refuses what would make the
 * policy mean something else than the same lines written in a route. */
static const char *check_body(cmd_parms *cmd, const ap_directive_t *first,
                              int *rules)
{
    for (const ap_directive_t *at = first; at; at = at->next) {
        if (sz_directive_starts(at, "<Require")) {
            const char *error = check_body(cmd, at->first_child, rules);

            if (error) {
                return error;
            }
        }
        else if (at->directive[0] == '<') {
            cmd->err_directive = at;
            return apr_pstrcat(cmd->pool, at->directive,
                               "> cannot stand in <SezzleePolicy>: put it in "
                               "the route, around Require " SZ_POLICY_PROVIDER,
                               NULL);
        }
        else if (sz_directive_is(at, "Require")) {
            ++*rules;
        }
    }
    return NULL;
}

static const char *read_name(cmd_parms *cmd, const char *args,
                             const char **name)
{
    const char *end = ap_strrchr_c(args, '>');

    if (!end) {
        return "<SezzleePolicy> directive missing closing '>'";
    }
    args = apr_pstrmemdup(cmd->temp_pool, args, (apr_size_t)(end - args));
    *name = ap_getword_conf(cmd->pool, &args);
    if (!**name || *args || strpbrk(*name, ", \t")) {
        return "<SezzleePolicy> takes one name, without spaces or commas";
    }

    const sz_policy *other = sz_policy_find(cmd->server, *name);

    if (other && other->as.server == cmd->server) {
        return apr_psprintf(cmd->pool, "The policy '%s' is already defined",
                            *name);
    }
    return NULL;
}

static const char *define_policy(cmd_parms *cmd, void *dir_config,
                                 const char *args)
{
    sz_policy *policy = apr_pcalloc(cmd->pool, sizeof(*policy));
    ap_directive_t *body = cmd->directive->first_child;
    const char *error = ap_check_cmd_context(cmd, NOT_IN_DIR_CONTEXT);
    int rules = 0;

    (void)dir_config;
    error = error ? error : read_name(cmd, args, &policy->as.name);
    error = error ? error : check_body(cmd, body, &rules);
    if (error) {
        return error;
    }
    if (!rules) {
        return apr_psprintf(cmd->pool, "The policy '%s' has no Require line",
                            policy->as.name);
    }

    int override = cmd->override;

    policy->as.server = cmd->server;
    policy->vector = ap_create_per_dir_config(cmd->pool);
    cmd->override = OR_AUTHCFG;
    error = ap_walk_config(body, cmd, policy->vector);
    cmd->override = override;
    /* Only now, so that no policy can refer to itself. */
    APR_ARRAY_PUSH(policies, sz_policy *) = policy;
    return error;
}

static const char *parse_policy(cmd_parms *cmd, const char *line,
                                const void **parsed)
{
    const char *name = ap_getword_conf(cmd->temp_pool, &line);

    if (!*name || *line) {
        return "Require " SZ_POLICY_PROVIDER " takes one policy name";
    }
    *parsed = sz_policy_find(cmd->server, name);
    if (!*parsed) {
        return apr_psprintf(cmd->pool,
                            "Unknown policy '%s': define it with "
                            "<SezzleePolicy %s> before this line",
                            name, name);
    }
    return NULL;
}

/* mod_authz_core logs a refusal as an error, although another rule of the
 * route may yet admit the request. */
static const struct ap_logconf *without_refusals(request_rec *r)
{
    struct ap_logconf *log =
        ap_new_log_config(r->pool, ap_get_request_logconf(r));

    ap_set_module_loglevel(r->pool, log, authz_core->module_index, APLOG_CRIT);
    return log;
}

authz_status sz_authz_check(request_rec *r, ap_conf_vector_t *vector)
{
    sz_request_hook *authorize =
        sz_hook_of(ap_hook_get_access_checker_ex(), AUTHZ_CORE);
    ap_conf_vector_t *route = r->per_dir_config;
    const struct ap_logconf *log = r->log;

    if (!authorize) {
        ap_log_rerror(
            APLOG_MARK, APLOG_ERR, 0, r,
            SZ_LOGNO(0254) "cannot find the access check of " AUTHZ_CORE);
        return AUTHZ_GENERAL_ERROR;
    }
    r->per_dir_config = ap_merge_per_dir_configs(r->pool, route, vector);
    ap_set_module_config(r->per_dir_config, authz_core,
                         ap_get_module_config(vector, authz_core));
    r->log = without_refusals(r);

    int status = authorize(r);

    r->per_dir_config = route;
    r->log = log;
    switch (status) {
    case OK:
        return AUTHZ_GRANTED;
    case DECLINED:
        return AUTHZ_DENIED_NO_USER;
    case HTTP_FORBIDDEN:
        return AUTHZ_DENIED;
    default:
        return AUTHZ_GENERAL_ERROR;
    }
}

static authz_status check_policy(request_rec *r, const char *line,
                                 const void *parsed)
{
    const sz_policy *policy = parsed;

    (void)line;
    return sz_authz_check(r, policy->vector);
}

void sz_policy_register(apr_pool_t *pool)
{
    static const authz_provider policy = {check_policy, parse_policy};

    ap_register_auth_provider(pool, AUTHZ_PROVIDER_GROUP, SZ_POLICY_PROVIDER,
                              AUTHZ_PROVIDER_VERSION, &policy,
                              AP_AUTH_INTERNAL_PER_CONF);
}

const command_rec sz_policy_directives[] = {
    AP_INIT_RAW_ARGS("<SezzleePolicy", define_policy, NULL, RSRC_CONF,
                     "A name for the enclosed Require rules"),
    {.name = NULL},
};
