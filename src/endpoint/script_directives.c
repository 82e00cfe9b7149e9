#include "endpoint/script_directives.h"

#include <unistd.h>

#include "http_core.h"

#include "httpd/fault.h"
#include "httpd/log.h"

static const char *runner;

const char *sz_script_runner(void)
{
    return runner;
}

static const char *set_mode(sz_endpoint *endpoint, cmd_parms *cmd,
                            char *const words[])
{
    static const char *const names[] = {[SZ_SCRIPTS_OFF] = "off",
                                        [SZ_SCRIPTS_READONLY] = "readonly",
                                        [SZ_SCRIPTS_ON] = "on"};

    for (sz_script_mode mode = 0; mode < SZ_COUNT_OF(names); mode++) {
        if (ap_cstr_casecmp(words[0], names[mode]) == 0) {
            endpoint->service.scripts = mode;
            return NULL;
        }
    }
    return apr_psprintf(cmd->pool, "'%s' is not off, readonly or on", words[0]);
}

static const char *set_runner(cmd_parms *cmd, void *dir_config,
                              const char *file)
{
    const char *error = ap_check_cmd_context(cmd, GLOBAL_ONLY);

    (void)dir_config;
    runner = ap_server_root_relative(cmd->pool, file);
    return error || runner ? error : "SezzleeScriptRunner: not a valid path";
}

const command_rec sz_script_directives[] = {
    SZ_ENDPOINT_DIRECTIVE("SezzleeScript", 1, 1, set_mode,
                          "off, readonly or on"),
    AP_INIT_TAKE1("SezzleeScriptRunner", set_runner, NULL, RSRC_CONF,
                  "the path of sezzlee-script"),
    {.name = NULL},
};

static int forget_runner(apr_pool_t *pconf, apr_pool_t *plog, apr_pool_t *ptemp)
{
    (void)pconf;
    (void)plog;
    (void)ptemp;
    runner = SZ_INSTALLED_RUNNER;
    return OK;
}

/* A running server is not stopped for it: its scripts fail, and say why. */
static int check_runner(apr_pool_t *pconf, apr_pool_t *plog, apr_pool_t *ptemp,
                        server_rec *server)
{
    const apr_array_header_t *endpoints = sz_config_endpoints();

    (void)pconf;
    (void)plog;
    (void)ptemp;
    for (int i = 0; i < endpoints->nelts && !sz_is_restart(); i++) {
        const sz_endpoint *endpoint =
            APR_ARRAY_IDX(endpoints, i, sz_endpoint *);

        if (endpoint->service.scripts && access(runner, X_OK) != 0) {
            ap_log_error(
                APLOG_MARK, APLOG_STARTUP | APLOG_EMERG, errno, server,
                SZ_LOGNO(0500) "%s: SezzleeScript needs %s. Install "
                               "libapache2-mod-sezzlee-script, or name the "
                               "runner with SezzleeScriptRunner",
                endpoint->origin, runner);
            return HTTP_INTERNAL_SERVER_ERROR;
        }
    }
    return OK;
}

void sz_script_directives_register_hooks(void)
{
    ap_hook_pre_config(forget_runner, NULL, NULL, APR_HOOK_MIDDLE);
    ap_hook_check_config(check_runner, NULL, NULL, APR_HOOK_MIDDLE);
}
