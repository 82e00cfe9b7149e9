#include "visibility/sections/guard.h"

#include "ap_provider.h"
#include "apr_cstr.h"
#include "mod_auth.h"

#include "authz/policy.h"
#include "httpd/config.h"

static apr_array_header_t *guards; /* of sz_guard * */

void sz_guard_reset(apr_pool_t *pconf)
{
    guards = apr_array_make(pconf, 4, sizeof(sz_guard *));
}

const sz_guard *sz_guard_find(const server_rec *server, const char *provider)
{
    return sz_list_find_declared(guards, server, provider);
}

bool sz_guard_any_for_handler(void)
{
    for (int i = 0; i < guards->nelts; i++) {
        if (!APR_ARRAY_IDX(guards, i, sz_guard *)->as.name) {
            return true;
        }
    }
    return false;
}

bool sz_provider_has_side_effect(const char *name)
{
    return strcmp(name, "dbd-login") == 0 || strcmp(name, "dbd-logout") == 0;
}

static const char *read_anonymous(sz_guard *guard, const char *value)
{
    static const char *const names[] = {[SZ_ANONYMOUS_UNKNOWN] = "unknown",
                                        [SZ_ANONYMOUS_YES] = "yes",
                                        [SZ_ANONYMOUS_NO] = "no"};

    for (apr_size_t i = 0; i < SZ_COUNT_OF(names); i++) {
        if (ap_cstr_casecmp(value, names[i]) == 0) {
            guard->anonymous = (sz_anonymous)i;
            return NULL;
        }
    }
    return "anonymous= takes yes, no or unknown";
}

static const char *read_policies(sz_guard *guard, const char *value,
                                 apr_pool_t *pool)
{
    int before = guard->policies->nelts;

    apr_cstr_split_append(guard->policies, value, ",", 1, pool);
    return guard->policies->nelts > before
               ? NULL
               : "policies= takes policy names, separated by commas";
}

/* `keyword` is the one word that may stand instead of a declaration. */
static const char *read_guard(sz_guard *guard, const char *args,
                              const char *keyword, sz_guard_kind keyword_kind,
                              apr_pool_t *pool)
{
    bool states_anonymous = false;

    guard->kind = SZ_GUARD_DECLARED;
    guard->policies = apr_array_make(pool, 1, sizeof(const char *));
    for (int count = 0; *args; count++) {
        const char *word = ap_getword_conf(pool, &args);
        const char *error = NULL;

        if (ap_cstr_casecmp(word, keyword) == 0 && !count && !*args) {
            guard->kind = keyword_kind;
        }
        else if (ap_cstr_casecmpn(word, "anonymous=", 10) == 0) {
            error = read_anonymous(guard, word + 10);
            states_anonymous = true;
        }
        else if (ap_cstr_casecmpn(word, "policies=", 9) == 0) {
            error = read_policies(guard, word + 9, pool);
        }
        else {
            error = apr_psprintf(pool,
                                 "'%s' is not understood: give either '%s', or "
                                 "anonymous=yes|no|unknown and policies=A,B",
                                 word, keyword);
        }
        if (error) {
            return error;
        }
    }
    /* The policies then say all that there is to say of anonymous callers. */
    if (!states_anonymous && guard->policies->nelts) {
        guard->anonymous = SZ_ANONYMOUS_YES;
    }
    return NULL;
}

static const char *read_handler(sz_guard *guard, const char *args,
                                apr_pool_t *pool)
{
    if (!*args) {
        return "give either 'undeclared', or anonymous=yes|no|unknown and "
               "policies=A,B";
    }
    return read_guard(guard, args, "undeclared", SZ_GUARD_UNDECLARED, pool);
}

static const char *find_missing(const sz_guard *guard, apr_pool_t *pool)
{
    if (guard->as.name
        && !ap_lookup_provider(AUTHZ_PROVIDER_GROUP, guard->as.name,
                               AUTHZ_PROVIDER_VERSION)) {
        return apr_psprintf(pool,
                            "Unknown Authz provider '%s': is its module "
                            "loaded?",
                            guard->as.name);
    }
    for (int i = 0; i < guard->policies->nelts; i++) {
        const char *name = APR_ARRAY_IDX(guard->policies, i, const char *);

        if (!sz_policy_find(guard->as.server, name)) {
            return apr_psprintf(pool,
                                "Unknown policy '%s': define it with "
                                "<SezzleePolicy %s>",
                                name, name);
        }
    }
    return NULL;
}

static const char *keep(cmd_parms *cmd, sz_guard *guard, const char *error)
{
    guard->as.server = cmd->server;
    guard->directive = cmd->directive;
    guard->methods = (apr_uint64_t)cmd->limited;
    cmd->directive->data = guard;
    if (!error && cmd->pool == cmd->temp_pool) { /* in .htaccess */
        error = find_missing(guard, cmd->pool);
    }
    else if (!error) {
        APR_ARRAY_PUSH(guards, sz_guard *) = guard;
    }
    return error ? apr_pstrcat(cmd->pool, cmd->cmd->name, ": ", error, NULL)
                 : NULL;
}

static const char *declare_guard(cmd_parms *cmd, void *dir_config,
                                 const char *args)
{
    sz_guard *guard = apr_pcalloc(cmd->pool, sizeof(*guard));

    (void)dir_config;
    guard->as.name = ap_getword_conf(cmd->pool, &args);

    const sz_guard *other = sz_guard_find(cmd->server, guard->as.name);
    const char *error =
        read_guard(guard, args, "caller", SZ_GUARD_CALLER, cmd->pool);

    if (!*guard->as.name) {
        error = "the name of an authorization provider is missing";
    }
    else if (other && other->as.server == cmd->server) {
        error = apr_psprintf(cmd->pool, "'%s' is already declared at %s",
                             guard->as.name,
                             sz_config_origin(other->directive, cmd->pool));
    }
    else if (guard->kind == SZ_GUARD_CALLER
             && sz_provider_has_side_effect(guard->as.name)) {
        error = apr_psprintf(cmd->pool,
                             "'%s' changes the database, so listing cannot run "
                             "it: declare it with anonymous= and policies=",
                             guard->as.name);
    }
    return keep(cmd, guard, error);
}

static const char *declare_handler_guard(cmd_parms *cmd, void *dir_config,
                                         const char *args)
{
    sz_guard *guard = apr_pcalloc(cmd->pool, sizeof(*guard));

    (void)dir_config;
    return keep(cmd, guard, read_handler(guard, args, cmd->pool));
}

const char *sz_guard_check_all(apr_pool_t *pool)
{
    for (int i = 0; i < guards->nelts; i++) {
        const sz_guard *guard = APR_ARRAY_IDX(guards, i, sz_guard *);
        const char *error = find_missing(guard, pool);

        if (error) {
            return apr_psprintf(pool, "%s: %s: %s",
                                sz_config_origin(guard->directive, pool),
                                guard->directive->directive, error);
        }
    }
    return NULL;
}

const command_rec sz_guard_directives[] = {
    AP_INIT_RAW_ARGS("SezzleeGuard", declare_guard, NULL, RSRC_CONF,
                     "An authorization provider and what it checks"),
    AP_INIT_RAW_ARGS("SezzleeHandlerGuard", declare_handler_guard, NULL,
                     RSRC_CONF | ACCESS_CONF | OR_AUTHCFG,
                     "What the handler or backend of a route checks"),
    {.name = NULL},
};
