#include "visibility/hooks.h"

#include "authz/agent.h"
#include "authz/policy.h"
#include "visibility/probe.h"
#include "visibility/census.h"
#include "visibility/decide/persona_caller.h"
#include "visibility/decide/stand_in.h"
#include "visibility/drift.h"
#include "visibility/dump.h"
#include "authz/oauth2_cache.h"
#include "httpd/hook.h"
#include "httpd/log.h"
#include "httpd/shared.h"

static int start_reading(apr_pool_t *pconf, apr_pool_t *plog, apr_pool_t *ptemp)
{
    apr_status_t status = sz_digest_rekey();

    (void)plog;
    if (status != APR_SUCCESS) {
        ap_log_perror(APLOG_MARK, APLOG_CRIT, status, ptemp,
                      SZ_LOGNO(0204) "cannot get random bytes");
        return !OK;
    }
    sz_policy_reset(pconf);
    sz_guard_reset(pconf);
    sz_scopes_reset(pconf);
    sz_personas_reset(pconf);
    sz_sections_mark(pconf);
    sz_probe_shield_providers(pconf);
    if (ap_find_linked_module("mod_oauth2.c")) {
        sz_hooks_add(sz_oauth2_cache_register_hooks, pconf);
    }
    if (ap_find_linked_module("mod_ssl.c")) {
        sz_hooks_add(sz_persona_register_hooks, pconf);
    }
    return OK;
}

static int read_rules(apr_pool_t *pconf, apr_pool_t *plog, apr_pool_t *ptemp,
                      server_rec *server)
{
    const char *error = sz_guard_check_all(ptemp);

    (void)plog;
    if (!error && sz_config_endpoints()->nelts) {
        error = sz_oauth2_cache_check(pconf);
    }
    if (error) {
        ap_log_error(APLOG_MARK, APLOG_STARTUP | APLOG_CRIT, 0, NULL,
                     SZ_LOGNO(0200) "%s", error);
        return !OK;
    }
    sz_vhosts_read(server, pconf, ptemp);
    sz_scopes_read(pconf, ptemp);
    sz_gate_caches_make(server, pconf);
    return OK;
}

static void dump_rules(apr_pool_t *pconf, server_rec *server)
{
    sz_scopes_log_advice(APLOG_STARTUP);
    sz_dump_if_asked(server, pconf);
}

static int start_parent(apr_pool_t *pconf, apr_pool_t *plog, apr_pool_t *ptemp,
                        server_rec *server)
{
    (void)plog;
    (void)server;
    if (sz_shared_is_rehearsal()) {
        return OK;
    }
    if (!sz_probe_prepare(pconf) || !sz_drift_prepare(pconf)) {
        return !OK;
    }
    sz_scopes_log_advice(0);
    sz_census_take(ptemp);
    return OK;
}

static void start_child(apr_pool_t *pool, server_rec *server)
{
    (void)server;
    sz_gate_caches_start(pool);
}

void sz_visibility_register_hooks(apr_pool_t *pool)
{
    /* Last, so that it marks the sections that other modules add. */
    ap_hook_pre_config(start_reading, NULL, NULL, APR_HOOK_REALLY_LAST);
    ap_hook_check_config(read_rules, NULL, NULL, APR_HOOK_LAST);
    ap_hook_test_config(dump_rules, NULL, NULL, APR_HOOK_REALLY_LAST);
    ap_hook_post_config(start_parent, NULL, NULL, APR_HOOK_LAST);
    ap_hook_child_init(start_child, NULL, NULL, APR_HOOK_MIDDLE);
    sz_policy_register(pool);
    sz_agent_register_hooks(pool);
    sz_stand_in_register_filters();
}
