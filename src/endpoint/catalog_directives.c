#include "endpoint/catalog_directives.h"

#include "curation/selection.h"

static const char *add_document(sz_endpoint *endpoint, cmd_parms *cmd,
                                char *const words[])
{
    const char *file = ap_server_root_relative(cmd->pool, words[0]);

    if (ap_is_url(words[0]) && ap_strstr_c(words[0], "://")) {
        return "no URL is fetched; save the document and name the file";
    }
    if (!file) {
        return apr_psprintf(cmd->pool, "'%s' is not a valid path", words[0]);
    }
    APR_ARRAY_PUSH(endpoint->plan.documents,
                   sz_document_source) = (sz_document_source){
        .origin = sz_setting_origin(cmd), .file = file, .base_path = words[1]};
    return NULL;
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
                            .terms = {(const char *const *)words, 0}};

    while (words[selector.terms.count]) {
        selector.terms.count++;
    }
    APR_ARRAY_PUSH(endpoint->plan.selectors, sz_selector) = selector;
    return NULL;
}

const command_rec sz_catalog_directives[] = {
    SZ_ENDPOINT_DIRECTIVE("SezzleeOpenAPI", 1, 2, add_document,
                          "an OpenAPI file and, optionally, a base path"),
    SZ_ENDPOINT_DIRECTIVE("SezzleeTool", 4, 4, add_tool,
                          "a name, a method, a URL template and a description "
                          "in quotes"),
    SZ_ENDPOINT_DIRECTIVE("SezzleeInclude", 1, SZ_ANY_NUMBER, add_selector,
                          "name=, method=, path= or tag= globs"),
    SZ_ENDPOINT_DIRECTIVE("SezzleeExclude", 1, SZ_ANY_NUMBER, add_selector,
                          "name=, method=, path= or tag= globs"),
    {.name = NULL},
};
