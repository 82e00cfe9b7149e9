/* Stands in for version 0.1.0 before an upgrade: retains its shmcb segment and
 * mutex, with the result [1,2] under the hexadecimal key in FormerResult. */

#include "httpd.h"
#include "ap_provider.h"
#include "ap_socache.h"
#include "apr_escape.h"
#include "http_config.h"
#include "http_main.h"
#include "util_mutex.h"

#define KEY_BYTES 16

typedef struct {
    ap_socache_instance_t *instance;
    apr_int64_t bytes;
} segment;

static const char *keep(cmd_parms *cmd, void *config, const char *hex)
{
    const ap_socache_provider_t *shmcb = ap_lookup_provider(
        AP_SOCACHE_PROVIDER_GROUP, "shmcb", AP_SOCACHE_PROVIDER_VERSION);
    const char *entries[] = {"5 Jget_file", "[1,2]"};
    unsigned char id[2 + KEY_BYTES + 1] = "";
    apr_pool_t *pool;

    (void)config;
    if (ap_retained_data_get("sezzlee-shmcb/0.1.0")) {
        return NULL;
    }
    segment *kept =
        ap_retained_data_create("sezzlee-shmcb/0.1.0", sizeof(*kept));

    apr_pool_create_unmanaged(&pool);
    ap_global_mutex_create(
        ap_retained_data_create("sezzlee-store/0.1.0", sizeof(void *)), NULL,
        "sezzlee-store", NULL, cmd->server, ap_pglobal, 0);
    shmcb->create(&kept->instance, "former(262144)", pool, pool);
    shmcb->init(kept->instance, "sezzlee", NULL, cmd->server, pool);
    apr_unescape_hex(id + 2, hex, APR_ESCAPE_STRING, 0, NULL);
    for (int i = 0; i < 2; i++) {
        id[0] = (unsigned char)(id[2] + i);
        shmcb->store(kept->instance, cmd->server, id, 2 + KEY_BYTES,
                     apr_time_now() + apr_time_from_sec(600),
                     (unsigned char *)entries[i], strlen(entries[i]), pool);
    }
    return NULL;
}

static const command_rec directives[] = {
    AP_INIT_TAKE1("FormerResult", keep, NULL, RSRC_CONF, "a key"),
    {.name = NULL},
};

AP_DECLARE_MODULE(former) = {
    STANDARD20_MODULE_STUFF,
    .cmds = directives,
};
