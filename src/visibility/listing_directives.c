#include "visibility/listing_directives.h"

#include "visibility/sections/persona.h"
#include "visibility/decide/scope_checks.h"
#include "httpd/hook.h"
#include "visibility/probe.h"

#define MOST_PROBES 1000

static const char *set_on_unknown(sz_endpoint *endpoint, cmd_parms *cmd,
                                  char *const words[])
{
    return sz_setting_choice(&endpoint->service.hides_unknown, cmd, words[0],
                             "show", "hide");
}

static const char *set_visibility_tier(sz_endpoint *endpoint, cmd_parms *cmd,
                                       char *const words[])
{
    sz_hooks_add(sz_probe_register_hooks, cmd->pool);
    return sz_setting_choice(&endpoint->probes, cmd, words[0], "declared",
                             "probe");
}

static const char *set_probe_top_k(sz_endpoint *endpoint, cmd_parms *cmd,
                                   char *const words[])
{
    return sz_setting_number(&endpoint->probe_top_k, cmd, words[0], 0,
                             MOST_PROBES);
}

static const char *set_probe_concurrency(sz_endpoint *endpoint, cmd_parms *cmd,
                                         char *const words[])
{
    return sz_setting_number(&endpoint->probe_concurrency, cmd, words[0], 1,
                             MOST_PROBES);
}

static const char *set_probe_value(sz_endpoint *endpoint, cmd_parms *cmd,
                                   char *const words[])
{
    (void)cmd;
    apr_table_setn(endpoint->probe_values, words[0], words[1]);
    return *words[1] ? NULL : "a path value cannot be empty";
}

static const char *set_visibility_cache(sz_endpoint *endpoint, cmd_parms *cmd,
                                        char *const words[])
{
    return sz_setting_time(&endpoint->visibility_ttl, cmd, words[0], 0);
}

const command_rec sz_listing_directives[] = {
    SZ_ENDPOINT_DIRECTIVE("SezzleeOnUnknown", 1, 1, set_on_unknown,
                          "show or hide"),
    SZ_ENDPOINT_DIRECTIVE("SezzleeVisibilityTier", 1, 1, set_visibility_tier,
                          "declared or probe"),
    SZ_ENDPOINT_DIRECTIVE("SezzleeProbeTopK", 1, 1, set_probe_top_k,
                          "the most probes per search"),
    SZ_ENDPOINT_DIRECTIVE("SezzleeProbeConcurrency", 1, 1,
                          set_probe_concurrency, "the most probes in flight"),
    SZ_ENDPOINT_DIRECTIVE("SezzleeProbeValue", 2, 2, set_probe_value,
                          "a path parameter's name and its value in probes"),
    SZ_ENDPOINT_DIRECTIVE(
        "SezzleeVisibilityCache", 1, 1, set_visibility_cache,
        "the seconds for which a caller's decisions are kept"),
    SZ_ENDPOINT_DIRECTIVE("SezzleeSecurity", 2, SZ_ANY_NUMBER,
                          sz_scopes_declare,
                          "a security scheme, and then a provider with its "
                          "arguments, or from=PATH#POINTER"),
    SZ_ENDPOINT_DIRECTIVE("SezzleePersona", 1, 4, sz_persona_declare,
                          "a name, and user=NAME, ip=ADDRESS or claims=FILE"),
    {.name = NULL},
};
