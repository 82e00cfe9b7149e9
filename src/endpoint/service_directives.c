#include "endpoint/service_directives.h"

static const char *set_list_mode(sz_endpoint *endpoint, cmd_parms *cmd,
                                 char *const words[])
{
    return sz_setting_choice(&endpoint->service.lists_directly, cmd, words[0],
                             "search", "direct");
}

static const char *set_instructions(sz_endpoint *endpoint, cmd_parms *cmd,
                                    char *const words[])
{
    (void)cmd;
    endpoint->service.instructions = words[0];
    return NULL;
}

static const char *set_timeout(sz_endpoint *endpoint, cmd_parms *cmd,
                               char *const words[])
{
    return sz_setting_time(&endpoint->timeout, cmd, words[0],
                           apr_time_from_msec(1));
}

static const char *set_max_response_bytes(sz_endpoint *endpoint, cmd_parms *cmd,
                                          char *const words[])
{
    return sz_setting_bytes(&endpoint->service.budget, cmd, words[0]);
}

static const char *set_max_request_bytes(sz_endpoint *endpoint, cmd_parms *cmd,
                                         char *const words[])
{
    return sz_setting_bytes(&endpoint->max_request_bytes, cmd, words[0]);
}

const command_rec sz_service_directives[] = {
    SZ_ENDPOINT_DIRECTIVE("SezzleeListMode", 1, 1, set_list_mode,
                          "search or direct"),
    SZ_ENDPOINT_DIRECTIVE("SezzleeInstructions", 1, 1, set_instructions,
                          "one text in quotes, for the model"),
    SZ_ENDPOINT_DIRECTIVE("SezzleeTimeout", 1, 1, set_timeout,
                          "the deadline of a request, such as 30 or 500ms"),
    SZ_ENDPOINT_DIRECTIVE("SezzleeMaxResponseBytes", 1, 1,
                          set_max_response_bytes,
                          "the bytes in the largest answer"),
    SZ_ENDPOINT_DIRECTIVE("SezzleeMaxRequestBytes", 1, 1, set_max_request_bytes,
                          "the bytes in the largest MCP request"),
    {.name = NULL},
};
