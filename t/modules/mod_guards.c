/* Third-party authorization providers and a handler, for the visibility tests.
 *
 *   Require team NAME   the X-Team header is NAME
 *   Require owner       the URL holds the user's name
 *   Require failing     always an error
 *   Require slow        granted after 100 ms
 *   Require busy        the request gets a 429
 *
 * `GuardsShutOut NAME` refuses whoever sends that X-Team, in an access check.
 *
 * `GuardsOwnerOf PROVIDER` fails with the file of the module that answers it.
 *
 * With the environment variable GUARDS_ANSWER, every request that reaches the
 * handlers gets a 200. With GUARDS_LOG, each use is appended to that file. */
#include <dlfcn.h>

#include "ap_provider.h"
#include "apr_env.h"
#include "apr_strings.h"
#include "httpd.h"
#include "http_config.h"
#include "http_protocol.h"
#include "http_request.h"
#include "mod_auth.h"

static const char *setting(request_rec *r, const char *name)
{
    char *value;

    return apr_env_get(&value, name, r->pool) == APR_SUCCESS ? value : NULL;
}

static void note(request_rec *r, const char *event)
{
    const char *path = setting(r, "GUARDS_LOG");
    apr_file_t *log;

    if (path
        && apr_file_open(&log, path, APR_WRITE | APR_CREATE | APR_APPEND,
                         APR_OS_DEFAULT, r->pool)
               == APR_SUCCESS) {
        apr_file_puts(apr_pstrcat(r->pool, event, " ", r->uri, "\n", NULL),
                      log);
        apr_file_close(log);
    }
}

static authz_status check_team(request_rec *r, const char *line,
                               const void *parsed)
{
    const char *team = apr_table_get(r->headers_in, "X-Team");

    (void)parsed;
    note(r, "team");
    return team && strcmp(team, line) == 0 ? AUTHZ_GRANTED : AUTHZ_DENIED;
}

static authz_status check_owner(request_rec *r, const char *line,
                                const void *parsed)
{
    (void)line;
    (void)parsed;
    note(r, "owner");
    if (!r->user) {
        return AUTHZ_DENIED_NO_USER;
    }
    return strstr(r->unparsed_uri, r->user) ? AUTHZ_GRANTED : AUTHZ_DENIED;
}

static authz_status check_failing(request_rec *r, const char *line,
                                  const void *parsed)
{
    (void)line;
    (void)parsed;
    note(r, "failing");
    return AUTHZ_GENERAL_ERROR;
}

static authz_status check_slow(request_rec *r, const char *line,
                               const void *parsed)
{
    (void)line;
    (void)parsed;
    note(r, "enter");
    apr_sleep(apr_time_from_msec(100));
    note(r, "leave");
    return AUTHZ_GRANTED;
}

static authz_status check_busy(request_rec *r, const char *line,
                               const void *parsed)
{
    (void)line;
    (void)parsed;
    note(r, "busy");
    apr_table_setn(r->notes, "guards-busy", "1");
    return AUTHZ_GRANTED;
}

static int refuse_busy(request_rec *r)
{
    return apr_table_get(r->notes, "guards-busy") ? HTTP_TOO_MANY_REQUESTS
                                                  : DECLINED;
}

static const char *shut_out_team;

static const char *shut_out(cmd_parms *cmd, void *config, const char *team)
{
    (void)cmd;
    (void)config;
    shut_out_team = team;
    return NULL;
}

static const char *owner_of(cmd_parms *cmd, void *config, const char *name)
{
    const authz_provider *provider =
        ap_lookup_provider(AUTHZ_PROVIDER_GROUP, name, AUTHZ_PROVIDER_VERSION);
    Dl_info found;

    (void)cmd;
    (void)config;
    return dladdr(*(void *const *)&provider->check_authorization, &found)
               ? found.dli_fname
               : "nobody";
}

static int check_access(request_rec *r)
{
    const char *team = apr_table_get(r->headers_in, "X-Team");

    return team && shut_out_team && strcmp(team, shut_out_team) == 0
                   && strcmp(r->uri, "/mcp") != 0
               ? HTTP_FORBIDDEN
               : DECLINED;
}

static int answer(request_rec *r)
{
    if (strcmp(r->handler, "redirect-handler") == 0
        || strncmp(r->handler, "sezzlee", 7) == 0) {
        return DECLINED;
    }
    note(r, "handler");
    if (!setting(r, "GUARDS_ANSWER")) {
        return DECLINED;
    }
    ap_set_content_type(r, "text/plain");
    ap_rputs("served", r);
    return OK;
}

static void register_hooks(apr_pool_t *pool)
{
    static const struct {
        const char *name;
        authz_provider provider;
    } providers[] = {
        {"team", {check_team, NULL}},       {"owner", {check_owner, NULL}},
        {"failing", {check_failing, NULL}}, {"slow", {check_slow, NULL}},
        {"busy", {check_busy, NULL}},
    };

    for (apr_size_t i = 0; i < sizeof(providers) / sizeof(*providers); i++) {
        ap_register_auth_provider(pool, AUTHZ_PROVIDER_GROUP, providers[i].name,
                                  AUTHZ_PROVIDER_VERSION,
                                  &providers[i].provider,
                                  AP_AUTH_INTERNAL_PER_CONF);
    }
    ap_hook_access_checker(check_access, NULL, NULL, APR_HOOK_MIDDLE);
    ap_hook_fixups(refuse_busy, NULL, NULL, APR_HOOK_MIDDLE);
    ap_hook_handler(answer, NULL, NULL, APR_HOOK_REALLY_FIRST);
}

static const command_rec directives[] = {
    AP_INIT_TAKE1("GuardsShutOut", shut_out, NULL, RSRC_CONF, "A team"),
    AP_INIT_TAKE1("GuardsOwnerOf", owner_of, NULL, RSRC_CONF, "A provider"),
    {.name = NULL},
};

module AP_MODULE_DECLARE_DATA guards_module = {
    STANDARD20_MODULE_STUFF, NULL, NULL, NULL, NULL, directives,
    register_hooks,          0};
