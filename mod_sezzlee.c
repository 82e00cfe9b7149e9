/* mod_sezzlee serves the HTTP APIs behind httpd as MCP tools. This file is the
 * wiring; docs/architecture.md describes the parts. */

#include "authz/policy.h"
#include "dispatch/caller.h"
#include "dispatch/dispatch.h"
#include "dispatch/rewrite_guard.h"
#include "dispatch/sender.h"
#include "endpoint/argument_directive.h"
#include "endpoint/catalog_directives.h"
#include "endpoint/challenge.h"
#include "endpoint/claim.h"
#include "endpoint/oauth.h"
#include "endpoint/origin.h"
#include "endpoint/redact_directive.h"
#include "endpoint/script_directives.h"
#include "endpoint/script_process.h"
#include "endpoint/service_directives.h"
#include "endpoint/startup.h"
#include "gateway/audit.h"
#include "gateway/confirm.h"
#include "gateway/credential.h"
#include "gateway/gateway.h"
#include "httpd/dir_config.h"
#include "store/counters.h"
#include "store/metrics.h"
#include "store/rate_limit.h"
#include "store/store.h"
#include "visibility/hooks.h"
#include "visibility/listing_directives.h"
#include "visibility/sections/guard.h"
#include "visibility/sections/section.h"

#define MOST_DIRECTIVES 64

/* A directive is defined beside the code that it configures. */
static const command_rec *const directive_tables[] = {
    sz_argument_directives, sz_catalog_directives,    sz_config_directives,
    sz_guard_directives,    sz_listing_directives,    sz_oauth_directives,
    sz_origin_directives,   sz_policy_directives,     sz_rate_limit_directives,
    sz_redact_directives,   sz_script_directives,     sz_section_directives,
    sz_service_directives,  sz_store_directives,      sz_audit_directives,
    sz_confirm_directives,  sz_credential_directives,
};

static command_rec directives[MOST_DIRECTIVES + 1];

/* httpd takes one table, and reads it before it calls any of the module. */
__attribute__((constructor)) static void join_directive_tables(void)
{
    int count = 0;

    for (apr_size_t i = 0; i < SZ_COUNT_OF(directive_tables); i++) {
        for (const command_rec *row = directive_tables[i]; row->name; row++) {
            ap_assert(count < MOST_DIRECTIVES);
            directives[count++] = *row;
        }
    }
}

static void register_hooks(apr_pool_t *pool)
{
    sz_config_register_hooks();
    sz_startup_register_hooks();
    sz_caller_register_hooks();
    sz_claim_register_hooks();
    sz_dispatch_register_hooks();
    sz_sender_register_hooks();
    sz_argument_register_hooks();
    sz_rewrite_guard_register_hooks();
    sz_visibility_register_hooks(pool);
    sz_store_register_hooks();
    sz_rate_limit_register_hooks();
    sz_metrics_register_hooks();
    sz_counters_register_hooks();
    sz_script_directives_register_hooks();
    sz_script_process_register_hooks();
    sz_gateway_register_hooks();
    sz_oauth_register_hooks();
    sz_challenge_register_hooks();
}

AP_DECLARE_MODULE(sezzlee) = {
    STANDARD20_MODULE_STUFF,
    .create_dir_config = sz_dir_config_create,
    .merge_dir_config = sz_dir_config_merge,
    .create_server_config = sz_config_create_server,
    .merge_server_config = sz_config_merge_server,
    .cmds = directives,
    .register_hooks = register_hooks,
};
