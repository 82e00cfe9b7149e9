#include "httpd/config.h"

#include "apr_fnmatch.h"
#include "http_core.h"

#include "curation/argument_rules.h"
#include "curation/selection.h"
#include "httpd/directive.h"

/* Of the configuration in force; each reading starts it anew. */
static apr_array_header_t *all_endpoints;

void *sz_config_create_server(apr_pool_t *pool, server_rec *server)
{
    sz_server_config *config = apr_pcalloc(pool, sizeof(*config));

    (void)server;
    config->locations = apr_array_make(pool, 1, sizeof(sz_location));
    return config;
}

bool sz_config_is_same_path(const char *path, const char *given)
{
    apr_size_t len = strlen(path);

    return !strncmp(path, given, len)
           && (!given[len] || !strcmp(given + len, "/"));
}

static sz_location *find_location(const sz_server_config *config,
                                  const char *path)
{
    for (int i = 0; i < config->locations->nelts; i++) {
        sz_location *location =
            &APR_ARRAY_IDX(config->locations, i, sz_location);

        if (sz_config_is_same_path(location->path, path)) {
            return location;
        }
    }
    return NULL;
}

/* The entry with the path of `wanted`, which is added if there is none. */
static sz_location *keep_location(sz_server_config *config, sz_location wanted)
{
    sz_location *location = find_location(config, wanted.path);

    if (!location) {
        location = apr_array_push(config->locations);
        *location = wanted;
        config->has_initial[(unsigned char)wanted.spelling[1]] = 1;
    }
    return location;
}

void *sz_config_merge_server(apr_pool_t *pool, void *base, void *add)
{
    const apr_array_header_t *inherited = ((sz_server_config *)base)->locations;
    sz_server_config *merged = apr_pmemdup(pool, add, sizeof(*merged));

    merged->locations = apr_array_copy(pool, merged->locations);
    for (int i = 0; i < inherited->nelts; i++) {
        keep_location(merged, APR_ARRAY_IDX(inherited, i, sz_location));
    }
    return merged;
}

const apr_array_header_t *sz_config_endpoints(void)
{
    return all_endpoints;
}

const sz_location *sz_config_find(const server_rec *server, const char *path)
{
    return find_location(sz_config_of(server), path);
}

/* httpd decodes a URL before it looks at any section. */
bool sz_config_decodes_slashes(const server_rec *server)
{
    const core_dir_config *core =
        ap_get_core_module_config(server->lookup_defaults);

    return core->allow_encoded_slashes && core->decode_encoded_slashes;
}

const char *sz_config_origin(const ap_directive_t *directive, apr_pool_t *pool)
{
    return apr_psprintf(pool, "%s:%d", directive->filename,
                        directive->line_num);
}

static bool is_in_plain_location(const cmd_parms *cmd)
{
    const ap_directive_t *section = cmd->directive->parent;

    return section && sz_directive_is(section, "<Location")
           && cmd->path[0] == '/' && !apr_fnmatch_test(cmd->path)
           && ap_getword_conf(cmd->temp_pool, &(const char *){section->args})[0]
                  != '~';
}

/* The entry for the section that `cmd` stands in, made at first need. */
static sz_location *location_of(const cmd_parms *cmd)
{
    char *path = apr_pstrdup(cmd->pool, cmd->path);
    apr_size_t len = strlen(path);

    if (path[len - 1] == '/') {
        path[len - 1] = '\0';
    }
    return keep_location(
        ap_get_module_config(cmd->server->module_config, &sezzlee_module),
        (sz_location){.path = path, .spelling = cmd->path});
}

static sz_endpoint *make_endpoint(const cmd_parms *cmd, const char *path)
{
    apr_pool_t *pool = cmd->pool;
    sz_endpoint *endpoint = apr_palloc(pool, sizeof(*endpoint));

    *endpoint = (sz_endpoint){
        .id = all_endpoints->nelts,
        .path = path,
        .origin = sz_config_origin(cmd->directive->parent, pool),
        .server = cmd->server,
        .plan = {apr_array_make(pool, 1, sizeof(sz_document_source)),
                 apr_array_make(pool, 1, sizeof(sz_tool_source)),
                 apr_array_make(pool, 1, sizeof(sz_selector)),
                 apr_array_make(pool, 1, sizeof(sz_argument_rule))},
        .timeout = apr_time_from_sec(30),
        .max_request_bytes = (apr_size_t)8 << 20,
        .allowed_origins = apr_array_make(pool, 1, sizeof(const char *)),
        .visibility_ttl = apr_time_from_sec(5),
        .probe_top_k = 25,
        .probe_concurrency = 4,
        .probe_values = apr_table_make(pool, 1),
        .issuers = apr_array_make(pool, 1, sizeof(const char *)),
        .scopes = apr_array_make(pool, 1, sizeof(const char *)),
    };
    APR_ARRAY_PUSH(all_endpoints, sz_endpoint *) = endpoint;
    return endpoint;
}

static const char *refuse_section(const cmd_parms *cmd, const char *what)
{
    return apr_pstrcat(cmd->pool, what,
                       " must stand directly in a <Location> with a plain "
                       "path, such as <Location /mcp>",
                       NULL);
}

static const char *refuse_sharing(const cmd_parms *cmd)
{
    return apr_pstrcat(cmd->pool, cmd->path,
                       " cannot be both an MCP endpoint and a status page",
                       NULL);
}

const char *sz_config_endpoint_of(cmd_parms *cmd, sz_endpoint **endpoint)
{
    if (!is_in_plain_location(cmd)) {
        return refuse_section(cmd, cmd->cmd->name);
    }

    sz_location *location = location_of(cmd);
    if (!location->endpoint) {
        if (location->has_handler) {
            return refuse_sharing(cmd);
        }
        location->endpoint = make_endpoint(cmd, location->path);
    }
    *endpoint = location->endpoint;
    return NULL;
}

static const char *note_handler(cmd_parms *cmd, void *dir_config,
                                const char *handler)
{
    bool is_endpoint = !ap_cstr_casecmp(handler, SZ_ENDPOINT_HANDLER);
    sz_endpoint *endpoint;

    (void)dir_config;
    if (!is_endpoint && ap_cstr_casecmp(handler, SZ_STATUS_HANDLER) != 0) {
        return NULL;
    }
    /* This also keeps both handlers out of .htaccess files. */
    if (!is_in_plain_location(cmd)) {
        return refuse_section(
            cmd, apr_pstrcat(cmd->pool, "SetHandler ", handler, NULL));
    }

    const char *error = NULL;
    if (is_endpoint) {
        error = sz_config_endpoint_of(cmd, &endpoint);
    }
    else if (location_of(cmd)->endpoint) {
        error = refuse_sharing(cmd);
    }
    location_of(cmd)->has_handler = true;
    return error;
}

static int forget_endpoints(apr_pool_t *pconf, apr_pool_t *plog,
                            apr_pool_t *ptemp)
{
    (void)plog;
    (void)ptemp;
    all_endpoints = apr_array_make(pconf, 1, sizeof(sz_endpoint *));
    return OK;
}

void sz_config_register_hooks(void)
{
    ap_hook_pre_config(forget_endpoints, NULL, NULL, APR_HOOK_MIDDLE);
}

const command_rec sz_config_directives[] = {
    /* Runs beside the core's own, to learn which locations are this module's.
       It has the core's texts, whose errors it must not change. */
    AP_INIT_TAKE1("SetHandler", note_handler, NULL, OR_FILEINFO,
                  "a handler name that overrides any other configured handler"),
    {.name = NULL},
};
