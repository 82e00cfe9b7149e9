/* The configured endpoints and status pages. Immutable once check_config has
 * run. */
#ifndef SZ_CONFIG_H
#define SZ_CONFIG_H

#include "httpd.h"
#include "http_config.h"

#include "base/answer.h"
#include "mcp/service.h"

/* The one symbol that the shared object exports. */
extern module __attribute__((visibility("default"))) sezzlee_module;

#define SZ_ENDPOINT_HANDLER "sezzlee"
#define SZ_STATUS_HANDLER "sezzlee-status"

typedef struct {
    int id;             /* its index in sz_config_endpoints() */
    const char *path;   /* of its <Location>, without a trailing slash */
    const char *origin; /* "file:line" of that section */
    server_rec *server; /* virtual hosts inherit the main server's endpoints */

    apr_array_header_t *lines; /* of const ap_directive_t *: its directives */
    sz_catalog_plan plan;
    sz_service service; /* prepared in check_config, at APR_HOOK_FIRST */

    const char *fault; /* why it answers 503 since the last restart, or NULL */

    apr_interval_time_t timeout;
    apr_size_t max_request_bytes;
    apr_array_header_t *allowed_origins; /* of const char * */

    apr_interval_time_t visibility_ttl;
    bool probes; /* SezzleeVisibilityTier probe */
    int probe_top_k;
    int probe_concurrency;
    apr_table_t *probe_values;

    int rate_calls; /* 0 is no limit */
    int rate_seconds;

    const char *resource;        /* NULL publishes no OAuth metadata */
    apr_array_header_t *issuers; /* of const char * */
    apr_array_header_t *scopes;  /* of const char * */

    /* Each is NULL where none of its directives stands. */
    apr_array_header_t *redactions; /* of sz_redaction */
    apr_array_header_t *audiences;  /* of const char * */
    struct sz_gateway *gateway;
} sz_endpoint;

/* A path that this module answers. */
typedef struct {
    const char *path;      /* without a trailing slash */
    const char *spelling;  /* as its <Location> has it */
    bool has_handler;      /* its SetHandler line was seen */
    sz_endpoint *endpoint; /* NULL for a status page */
} sz_location;

typedef struct {
    apr_array_header_t *locations; /* of sz_location */
    /* Whether the path of any location has this byte after its first slash. */
    unsigned char has_initial[256];
} sz_server_config;

void *sz_config_create_server(apr_pool_t *pool, server_rec *server);
void *sz_config_merge_server(apr_pool_t *pool, void *base, void *add);
void sz_config_register_hooks(void);

/* Every endpoint of every virtual host, as sz_endpoint *. */
const apr_array_header_t *sz_config_endpoints(void);

static inline const sz_server_config *sz_config_of(const server_rec *server)
{
    return ap_get_module_config(server->module_config, &sezzlee_module);
}

/* The sz_location entries that `server` answers, inherited ones included. */
static inline const apr_array_header_t *
sz_config_locations(const server_rec *server)
{
    return sz_config_of(server)->locations;
}

/* Whether `given` is `path`, with or without a trailing slash. */
bool sz_config_is_same_path(const char *path, const char *given);

/* The entry for `path`, with or without a trailing slash; else NULL. */
const sz_location *sz_config_find(const server_rec *server, const char *path);

/* False for most paths that sz_config_find() would not find, and far cheaper.
 * For the hooks that see every request. */
static inline bool sz_config_may_have(const server_rec *server,
                                      const char *path)
{
    return path && *path
           && sz_config_of(server)->has_initial[(unsigned char)path[1]];
}

/* For a directive: the endpoint of the <Location> it stands in. Returns NULL,
 * or why the directive cannot stand there. */
const char *sz_config_endpoint_of(cmd_parms *cmd, sz_endpoint **endpoint);

/* Whether it has AllowEncodedSlashes On. */
bool sz_config_decodes_slashes(const server_rec *server);

/* "file:line" of a directive. */
const char *sz_config_origin(const ap_directive_t *directive, apr_pool_t *pool);

extern const command_rec sz_config_directives[];

#endif
