/* mod_sezzlee serves the HTTP APIs behind httpd as MCP tools. This file is the
 * wiring; docs/architecture.md describes the parts. */

#include "authz/authz.h"
#include "server/caller.h"
#include "server/deadline.h"
#include "server/directives.h"
#include "server/dispatch.h"
#include "server/metrics.h"
#include "server/oauth.h"
#include "server/rate_limit.h"
#include "server/route.h"
#include "server/startup.h"
#include "server/store.h"

#define ENDPOINT_DIRECTIVE(name, directive, syntax)                            \
    AP_INIT_TAKE_ARGV(name, sz_directive_apply, (void *)&(directive),          \
                      ACCESS_CONF, syntax)

static const command_rec directives[] = {
    ENDPOINT_DIRECTIVE("SezzleeOpenAPI", sz_directive_openapi,
                       "an OpenAPI file and, optionally, a base path"),
    ENDPOINT_DIRECTIVE("SezzleeTool", sz_directive_tool,
                       "a name, a method, a URL template and a description "
                       "in quotes"),
    ENDPOINT_DIRECTIVE("SezzleeInclude", sz_directive_include,
                       "name=, method=, path= or tag= globs"),
    ENDPOINT_DIRECTIVE("SezzleeExclude", sz_directive_exclude,
                       "name=, method=, path= or tag= globs"),
    ENDPOINT_DIRECTIVE("SezzleeArgument", sz_directive_argument,
                       "a tool glob, an argument's name, and as=NEW, "
                       "\"fill=EXPR\" or omit"),
    ENDPOINT_DIRECTIVE("SezzleeListMode", sz_directive_list_mode,
                       "search or direct"),
    ENDPOINT_DIRECTIVE("SezzleeInstructions", sz_directive_instructions,
                       "one text in quotes, for the model"),
    ENDPOINT_DIRECTIVE("SezzleeOnUnknown", sz_directive_on_unknown,
                       "show or hide"),
    ENDPOINT_DIRECTIVE("SezzleeVisibilityTier", sz_directive_visibility_tier,
                       "declared or probe"),
    ENDPOINT_DIRECTIVE("SezzleeProbeTopK", sz_directive_probe_top_k,
                       "the most probes per search"),
    ENDPOINT_DIRECTIVE("SezzleeProbeConcurrency",
                       sz_directive_probe_concurrency,
                       "the most probes in flight"),
    ENDPOINT_DIRECTIVE("SezzleeProbeValue", sz_directive_probe_value,
                       "a path parameter's name and its value in probes"),
    ENDPOINT_DIRECTIVE("SezzleeVisibilityCache", sz_directive_visibility_cache,
                       "the seconds for which a caller's decisions are kept"),
    ENDPOINT_DIRECTIVE("SezzleeTimeout", sz_directive_timeout,
                       "the deadline of a call, such as 30 or 500ms"),
    ENDPOINT_DIRECTIVE("SezzleeMaxResponseBytes",
                       sz_directive_max_response_bytes,
                       "the bytes in the largest answer"),
    ENDPOINT_DIRECTIVE("SezzleeMaxRequestBytes", sz_directive_max_request_bytes,
                       "the bytes in the largest MCP request"),
    ENDPOINT_DIRECTIVE("SezzleeRateLimit", sz_directive_rate_limit,
                       "a number of calls and a number of seconds"),
    ENDPOINT_DIRECTIVE("SezzleeAllowOrigin", sz_directive_allow_origin,
                       "the origins of web pages that may call"),
    ENDPOINT_DIRECTIVE("SezzleeResource", sz_directive_resource,
                       "the endpoint's public URL and its token issuers"),
    ENDPOINT_DIRECTIVE("SezzleeScopes", sz_directive_scopes,
                       "the OAuth scopes that clients should ask for"),
    AP_INIT_TAKE1("SezzleeStore", sz_store_set_provider, NULL, RSRC_CONF,
                  "an ap_socache provider, as provider[:arguments]"),
    /* Named as the core names it, whose errors this one must not change. */
    AP_INIT_TAKE1("SetHandler", sz_config_note_handler, NULL, OR_FILEINFO,
                  "a handler name that overrides any other configured handler"),
    SZ_AUTHZ_DIRECTIVES,
    {.name = NULL},
};

static void register_hooks(apr_pool_t *pool)
{
    sz_config_register_hooks();
    sz_startup_register_hooks();
    sz_caller_register_hooks();
    sz_route_register_hooks();
    sz_dispatch_register_hooks();
    sz_deadline_register_hooks();
    sz_authz_register_hooks(pool);
    sz_store_register_hooks();
    sz_rate_limit_register_hooks();
    sz_metrics_register_hooks();
    sz_oauth_register_hooks();
}

AP_DECLARE_MODULE(sezzlee) = {
    STANDARD20_MODULE_STUFF,
    .create_dir_config = sz_authz_create_dir_config,
    .merge_dir_config = sz_authz_merge_dir_config,
    .create_server_config = sz_config_create_server,
    .merge_server_config = sz_config_merge_server,
    .cmds = directives,
    .register_hooks = register_hooks,
};
