#include "endpoint/catalog_directives.h"

#include "curation/selection.h"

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

static const char *read_option(sz_document_source *source, cmd_parms *cmd,
                               const char *word, bool is_first)
{
    const char *name = sz_setting_value_after("name=", word, cmd->pool);

    if (name && !source->name) {
        source->name = name;
        return NULL;
    }
    if (is_first && (*word == '/' || !ap_strchr_c(word, '='))) {
        source->base_path = word;
        return NULL;
    }
    return apr_psprintf(
        cmd->pool, "'%s' is unknown, repeated or out of place; %s takes %s",
        word, cmd->cmd->name, cmd->cmd->errmsg);
}

static const char *add_document(sz_endpoint *endpoint, cmd_parms *cmd,
                                char *const words[])
{
    sz_document_source source = {.origin = sz_setting_origin(cmd)};
    const char *error = resolve(&source.file, cmd, words[0]);

    for (int i = 1; words[i] && !error; i++) {
        error = read_option(&source, cmd, words[i], i == 1);
    }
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
                            .terms = {(const char *const *)words, 0}};

    while (words[selector.terms.count]) {
        selector.terms.count++;
    }
    APR_ARRAY_PUSH(endpoint->plan.selectors, sz_selector) = selector;
    return NULL;
}

const command_rec sz_catalog_directives[] = {
    SZ_ENDPOINT_DIRECTIVE(
        "SezzleeOpenAPI", 1, SZ_ANY_NUMBER, add_document,
        "an OpenAPI file and, optionally, a base path and name="),
    SZ_ENDPOINT_DIRECTIVE("SezzleeTool", 4, 4, add_tool,
                          "a name, a method, a URL template and a description "
                          "in quotes"),
    SZ_ENDPOINT_DIRECTIVE("SezzleeInclude", 1, SZ_ANY_NUMBER, add_selector,
                          "name=, api=, method=, path= or tag= globs"),
    SZ_ENDPOINT_DIRECTIVE("SezzleeExclude", 1, SZ_ANY_NUMBER, add_selector,
                          "name=, api=, method=, path= or tag= globs"),
    {.name = NULL},
};
