/* AuthBasicProvider once: the password "once-N" is good one time, for anybody.
 * A file in the ServerRoot's tmp marks it as spent. */

#include "ap_provider.h"
#include "apr_strings.h"
#include "httpd.h"
#include "http_config.h"
#include "http_request.h"
#include "mod_auth.h"

static authn_status check(request_rec *r, const char *user,
                          const char *password)
{
    const char *mark = ap_server_root_relative(
        r->pool, apr_pstrcat(r->pool, "tmp/", password, NULL));
    apr_file_t *file;

    if (strncmp(password, "once-", 5) != 0
        || apr_file_open(&file, mark,
                         APR_FOPEN_WRITE | APR_FOPEN_CREATE | APR_FOPEN_EXCL,
                         APR_FPROT_OS_DEFAULT, r->pool)
               != APR_SUCCESS) {
        return AUTH_DENIED;
    }
    apr_table_set(r->subprocess_env, "AUTHENTICATE_NAME", user);
    return AUTH_GRANTED;
}

static void register_hooks(apr_pool_t *pool)
{
    static const authn_provider provider = {check, NULL};

    ap_register_auth_provider(pool, AUTHN_PROVIDER_GROUP, "once",
                              AUTHN_PROVIDER_VERSION, &provider,
                              AP_AUTH_INTERNAL_PER_CONF);
}

AP_DECLARE_MODULE(once) = {
    STANDARD20_MODULE_STUFF,
    .register_hooks = register_hooks,
};
