#include "httpd/htaccess_lines.h"

#include "apr_strings.h"
#include "http_core.h"

/* After ap_parse_htaccess(). */
bool sz_htaccess_read_again(ap_directive_t **lines, request_rec *r,
                            const char *directory)
{
    const core_server_config *core =
        ap_get_core_module_config(r->server->module_config);
    cmd_parms cmd = {.override = OR_ALL,
                     .limited = -1,
                     .pool = r->pool,
                     .temp_pool = r->pool,
                     .server = r->server,
                     .path = apr_pstrdup(r->pool, directory)};

    *lines = NULL;
    for (const char *names = core->access_name; *names;) {
        const char *path;

        if (ap_run_open_htaccess(r, directory, ap_getword_conf(r->pool, &names),
                                 &cmd.config_file, &path)
            == APR_SUCCESS) {
            const char *error = ap_build_config(&cmd, r->pool, r->pool, lines);

            ap_cfg_closefile(cmd.config_file);
            return !error;
        }
    }
    return false;
}
