#include "endpoint/redact_directive.h"

#include "result/redaction.h"

/* A path in another notation would match nothing, and so hide nothing. */
static bool is_dotted_path(const char *path)
{
    apr_size_t len = strlen(path);

    return len && !strpbrk(path, "*[],") && !ap_strstr_c(path, "..")
           && *path != '.' && *path != '/' && strncmp(path, "$.", 2) != 0
           && path[len - 1] != '.';
}

static const char *add_redaction(sz_endpoint *endpoint, cmd_parms *cmd,
                                 char *const words[])
{
    for (char *const *path = words + 1; *path; path++) {
        if (!is_dotted_path(*path)) {
            return apr_psprintf(cmd->pool,
                                "'%s' is no dotted path. Write "
                                "owner.email; arrays need no mention",
                                *path);
        }
    }
    if (!endpoint->redactions) {
        endpoint->redactions =
            apr_array_make(cmd->pool, 2, sizeof(sz_redaction));
    }
    APR_ARRAY_PUSH(endpoint->redactions, sz_redaction) =
        (sz_redaction){.origin = sz_setting_origin(cmd),
                       .tool_glob = words[0],
                       .paths = sz_setting_words(words + 1)};
    return NULL;
}

const command_rec sz_redact_directives[] = {
    SZ_ENDPOINT_DIRECTIVE("SezzleeRedact", 2, SZ_ANY_NUMBER, add_redaction,
                          "a glob of tool names, then dotted paths"),
    {.name = NULL},
};
