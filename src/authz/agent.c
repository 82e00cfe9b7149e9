#include "authz/agent.h"

#include "http_core.h"
#include "http_request.h"
#include "mod_auth.h"

#include "authz/hop_ticket.h"
#include "curation/selection.h"
#include "dispatch/dispatch.h"
#include "httpd/arrival.h"
#include "httpd/directive_search.h"
#include "httpd/fault.h"
#include "httpd/hook.h"
#include "httpd/log.h"
#include "httpd/shared.h"

#define REFUSAL_NOTE "sezzlee-agent-failed"
#define UNMATCHED                                                              \
    "%s: Require " SZ_AGENT_PROVIDER ": '%s' matches no tool of any endpoint"

/* Stands for a header while mod_cache looks. It is told by its address. */
static const char placeholder[] = "Sezzlee";

static apr_array_header_t *rules; /* of sz_agent_rule *, but .htaccess files' */
static bool may_have_rules;       /* with those */

static void register_request_hooks(void);

static const char *parse_rule(cmd_parms *cmd, const char *line,
                              const void **parsed)
{
    sz_agent_rule *rule = apr_pcalloc(cmd->pool, sizeof(*rule));

    rule->globs = apr_array_make(cmd->pool, 1, sizeof(char *));
    rule->origin =
        cmd->directive ? sz_config_origin(cmd->directive, cmd->pool) : "";
    while (*line) {
        APR_ARRAY_PUSH(rule->globs, char *) = ap_getword_conf(cmd->pool, &line);
    }
    if (cmd->pool != cmd->temp_pool) {
        APR_ARRAY_PUSH(rules, sz_agent_rule *) = rule;
        sz_hooks_add(register_request_hooks, cmd->pool);
    }
    else if (!may_have_rules) {
        return "Require " SZ_AGENT_PROVIDER
               " needs an AllowOverride line in the server's own configuration "
               "files";
    }
    *parsed = rule;
    return NULL;
}

bool sz_agent_covers_tool(const apr_array_header_t *globs, const sz_tool *tool)
{
    for (int i = 0; i < globs->nelts; i++) {
        if (sz_tool_is_named(tool, APR_ARRAY_IDX(globs, i, char *))) {
            return true;
        }
    }
    return globs->nelts == 0;
}

/* A proxy rule may bring the call of any endpoint to any virtual host. */
static bool may_name_a_tool(const char *glob)
{
    const apr_array_header_t *endpoints = sz_config_endpoints();

    for (int i = 0; i < endpoints->nelts; i++) {
        const sz_endpoint *endpoint =
            APR_ARRAY_IDX(endpoints, i, sz_endpoint *);
        const sz_catalog *catalog = endpoint->service.catalog;

        /* Its tools are not known, and none can be called. */
        if (endpoint->fault) {
            return true;
        }
        for (apr_size_t id = 0; id < catalog->count; id++) {
            if (sz_tool_is_named(&catalog->tools[id], glob)) {
                return true;
            }
        }
    }
    return endpoints->nelts == 0;
}

const char *sz_agent_unmatched_glob(const sz_agent_rule *rule)
{
    if (rule->is_checked) {
        return rule->unmatched;
    }
    for (int i = 0; i < rule->globs->nelts; i++) {
        const char *glob = APR_ARRAY_IDX(rule->globs, i, char *);

        if (!may_name_a_tool(glob)) {
            return glob;
        }
    }
    return NULL;
}

/* No answer of a rule refuses both where it stands and where it is negated. So
 * a later phase ends the request, if the rules should admit it. */
static authz_status fail_closed(request_rec *r)
{
    apr_table_setn(r->notes, REFUSAL_NOTE, "1");
    return AUTHZ_DENIED;
}

static int refuse_failed(request_rec *r)
{
    return apr_table_get(r->notes, REFUSAL_NOTE) ? HTTP_FORBIDDEN : DECLINED;
}

static authz_status check_rule(request_rec *r, const char *line,
                               const void *parsed)
{
    const sz_agent_rule *rule = parsed;
    const sz_delivery *call = sz_delivery_of(r->connection);

    (void)line;
    if (!call && !sz_hop_has_ticket(r)) {
        return AUTHZ_DENIED;
    }

    const sz_tool *tool = call ? call->request->tool : sz_hop_ticket_tool(r);
    const char *unmatched = sz_agent_unmatched_glob(rule);

    if (!tool) {
        ap_log_rerror(
            APLOG_MARK, APLOG_ERR, 0, r,
            SZ_LOGNO(0256) "%s: the request says that a proxy rule made "
                           "it of a call, but no such call is running here",
            rule->origin);
        return fail_closed(r);
    }
    if (unmatched) {
        ap_log_rerror(APLOG_MARK, APLOG_ERR, 0, r,
                      SZ_LOGNO(0258) UNMATCHED ", so the call is refused",
                      rule->origin, unmatched);
        return fail_closed(r);
    }
    return sz_agent_covers_tool(rule->globs, tool) ? AUTHZ_GRANTED
                                                   : AUTHZ_DENIED;
}

/* mod_cache's quick handler answers before any rule is tried, and keeps what a
 * call has fetched for every client. It does neither for a request that has an
 * Authorization header (RFC 9111, 3.5). */
static int hide_from_cache(request_rec *r, int is_lookup)
{
    (void)is_lookup;
    if (r->method_number == M_GET
        && (sz_delivery_of(r->connection) || sz_hop_has_ticket(r))
        && !apr_table_get(r->headers_in, "Authorization")) {
        apr_table_setn(r->headers_in, "Authorization", placeholder);
    }
    return DECLINED;
}

static int stop_hiding(request_rec *r, int is_lookup)
{
    (void)is_lookup;
    if (apr_table_get(r->headers_in, "Authorization") == placeholder) {
        apr_table_unset(r->headers_in, "Authorization");
    }
    return DECLINED;
}

static int prepare_proxied_call(request_rec *r)
{
    const sz_delivery *call = sz_delivery_of(r->connection);

    if (call && sz_is_proxied(r)) {
        sz_hop_ticket_issue(r, call->request->tool);
    }
    return DECLINED;
}

static void register_request_hooks(void)
{
    may_have_rules = true;
    ap_hook_fixups(refuse_failed, NULL, NULL, APR_HOOK_REALLY_FIRST);
    if (ap_find_linked_module("mod_cache.c")) {
        /* Its own is at APR_HOOK_FIRST. */
        ap_hook_quick_handler(hide_from_cache, NULL, NULL, APR_HOOK_FIRST - 1);
        ap_hook_quick_handler(stop_hiding, NULL, NULL, APR_HOOK_FIRST + 1);
    }
    if (ap_find_linked_module("mod_proxy.c")) {
        ap_hook_handler(prepare_proxied_call, NULL, NULL,
                        APR_HOOK_REALLY_FIRST);
    }
}

static bool lets_htaccess_require(const ap_directive_t *line, apr_pool_t *pool)
{
    (void)pool;
    return sz_directive_starts(line, "AllowOverride")
           && (ap_strcasestr(line->args, "All")
               || ap_strcasestr(line->args, "AuthConfig")
               || ap_strcasestr(line->args, "Require"));
}

static int forget_rules(apr_pool_t *pconf, apr_pool_t *plog, apr_pool_t *ptemp)
{
    (void)plog;
    rules = apr_array_make(pconf, 2, sizeof(sz_agent_rule *));
    may_have_rules = false;
    if (sz_directive_find(ap_conftree, lets_htaccess_require, ptemp)) {
        sz_hooks_add(register_request_hooks, pconf);
    }
    return OK;
}

static int check_globs(apr_pool_t *pconf, apr_pool_t *plog, apr_pool_t *ptemp,
                       server_rec *server)
{
    (void)pconf;
    (void)plog;
    (void)ptemp;
    for (int i = 0; i < rules->nelts; i++) {
        sz_agent_rule *rule = APR_ARRAY_IDX(rules, i, sz_agent_rule *);

        rule->unmatched = sz_agent_unmatched_glob(rule);
        rule->is_checked = true;
        if (!rule->unmatched) {
            continue;
        }
        /* A document may have changed, and a running server never exits for
         * one. */
        if (sz_is_restart()) {
            ap_log_error(APLOG_MARK, APLOG_ERR, 0, server,
                         SZ_LOGNO(0257) UNMATCHED
                         ", so calls that meet this line are refused",
                         rule->origin, rule->unmatched);
            continue;
        }
        ap_log_error(APLOG_MARK, APLOG_STARTUP | APLOG_CRIT, 0, NULL,
                     SZ_LOGNO(0255) UNMATCHED, rule->origin, rule->unmatched);
        return !OK;
    }
    return OK;
}

static int share_tickets(apr_pool_t *pconf, apr_pool_t *plog, apr_pool_t *ptemp,
                         server_rec *server)
{
    (void)pconf;
    (void)plog;
    (void)ptemp;
    (void)server;
    if (!may_have_rules || !sz_config_endpoints()->nelts
        || sz_shared_is_rehearsal()) {
        return OK;
    }
    return sz_hop_tickets_prepare() ? OK : !OK;
}

void sz_agent_register_hooks(apr_pool_t *pool)
{
    static const authz_provider provider = {check_rule, parse_rule};

    ap_register_auth_provider(pool, AUTHZ_PROVIDER_GROUP, SZ_AGENT_PROVIDER,
                              AUTHZ_PROVIDER_VERSION, &provider,
                              AP_AUTH_INTERNAL_PER_CONF);
    ap_hook_pre_config(forget_rules, NULL, NULL, APR_HOOK_MIDDLE);
    /* After the catalogs are built, and before listing reads the rules. */
    ap_hook_check_config(check_globs, NULL, NULL, APR_HOOK_LAST - 1);
    ap_hook_post_config(share_tickets, NULL, NULL, APR_HOOK_MIDDLE);
}
