#include "endpoint/catalog_directives.h"

#include "curation/selection.h"
#include "httpd/log.h"

#include "http_core.h"

static const char *resolve(const char **path, cmd_parms *cmd, const char *word)
{
    if (ap_is_url(word) && ap_strstr_c(word, "://")) {
        return "no URL is fetched; save the document and name the file";
    }
    *path = ap_server_root_relative(cmd->pool, word);
    return *path && *word
               ? NULL
               : apr_psprintf(cmd->pool, "'%s' is not a valid path", word);
}

static const char *read_option(sz_document_source *source,
                               apr_array_header_t *overlays, cmd_parms *cmd,
                               const char *word)
{
    const char *name = sz_setting_value_after("name=", word, cmd->pool);
    const char *root = sz_setting_value_after("root=", word, cmd->pool);
    const char *overlay = sz_setting_value_after("overlay=", word, cmd->pool);

    if (name && !source->name) {
        source->name = name;
        return NULL;
    }
    if (root && !source->root) {
        return resolve(&source->root, cmd, root);
    }
    if (overlay) {
        return resolve(apr_array_push(overlays), cmd, overlay);
    }
    if (!source->base_path && (*word == '/' || !ap_strchr_c(word, '='))) {
        source->base_path = word;
        return NULL;
    }
    return apr_psprintf(cmd->pool, "'%s' is unknown or repeated; it takes %s",
                        word, cmd->cmd->errmsg);
}

/* sezzlee-sync has httpd -t check a fetched FILE.new before it replaces FILE,
 * and learns from this line that the file is in use. */
static void take_candidate(sz_document_source *source, cmd_parms *cmd)
{
    const char *candidate = apr_pstrcat(cmd->pool, source->file, ".new", NULL);
    apr_finfo_t info;

    if (apr_stat(&info, candidate, APR_FINFO_TYPE, cmd->temp_pool)
        == APR_SUCCESS) {
        ap_log_error(APLOG_MARK, APLOG_STARTUP, 0, NULL,
                     SZ_LOGNO(0180) "checking the candidate %s", candidate);
        source->file = candidate;
        source->is_candidate = true;
    }
}

static const char *add_document(sz_endpoint *endpoint, cmd_parms *cmd,
                                char *const words[])
{
    sz_document_source source = {.origin = sz_setting_origin(cmd)};
    apr_array_header_t *overlays =
        apr_array_make(cmd->pool, 0, sizeof(const char *));
    const char *error = resolve(&source.file, cmd, words[0]);

    for (int i = 1; words[i] && !error; i++) {
        error = read_option(&source, overlays, cmd, words[i]);
    }
    if (!error && ap_exists_config_define("SEZZLEE_CANDIDATES")) {
        take_candidate(&source, cmd);
    }
    source.overlays = (sz_names){(const char *const *)overlays->elts,
                                 (apr_size_t)overlays->nelts};
    APR_ARRAY_PUSH(endpoint->plan.documents, sz_document_source) = source;
    return error;
}

static const char *add_tool(sz_endpoint *endpoint, cmd_parms *cmd,
                            char *const words[])
{
    APR_ARRAY_PUSH(endpoint->plan.tools, sz_tool_source) =
        (sz_tool_source){.origin = sz_setting_origin(cmd),
                         .name = words[0],
                         .method = words[1],
                         .template = words[2],
                         .description = words[3]};
    return NULL;
}

static const char *add_selector(sz_endpoint *endpoint, cmd_parms *cmd,
                                char *const words[])
{
    sz_selector selector = {.origin = sz_setting_origin(cmd),
                            .include =
                                strcmp(cmd->cmd->name, "SezzleeInclude") == 0,
                            .terms = sz_setting_words(words)};

    APR_ARRAY_PUSH(endpoint->plan.selectors, sz_selector) = selector;
    return NULL;
}

const command_rec sz_catalog_directives[] = {
    SZ_ENDPOINT_DIRECTIVE("SezzleeOpenAPI", 1, SZ_ANY_NUMBER, add_document,
                          "an OpenAPI file and, optionally, a base path, "
                          "name=, overlay= and root="),
    SZ_ENDPOINT_DIRECTIVE("SezzleeTool", 4, 4, add_tool,
                          "a name, a method, a URL template and a description "
                          "in quotes"),
    SZ_ENDPOINT_DIRECTIVE("SezzleeInclude", 1, SZ_ANY_NUMBER, add_selector,
                          "name=, api=, method=, path= or tag= globs"),
    SZ_ENDPOINT_DIRECTIVE("SezzleeExclude", 1, SZ_ANY_NUMBER, add_selector,
                          "name=, api=, method=, path= or tag= globs"),
    {.name = NULL},
};
