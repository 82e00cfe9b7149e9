#include "visibility/probe.h"

#include <unistd.h>

#include "ap_provider.h"
#include "apr_atomic.h"
#include "http_request.h"

#include "httpd/directive_search.h"
#include "httpd/hook.h"
#include "base/pooled_json.h"
#include "dispatch/caller.h"
#include "dispatch/dispatch.h"
#include "httpd/log.h"
#include "httpd/shared.h"
#include "visibility/decide/authn.h"

#define MAX_WAIT apr_time_from_sec(2)
#define POLL_INTERVAL apr_time_from_msec(2)

/* What became of one probe. */
typedef struct {
    int status;         /* OK at the cut; DECLINED until it is known */
    bool found_nothing; /* no file or handler stands behind the path */
    bool has_user;
    bool is_proxied;
    bool was_stopped;       /* before something that a probe must not run */
    const char *wrong_user; /* whose password was refused */
    apr_pool_t *pool;
} trial;

/* By endpoint id: the process that runs each probe in flight, or 0. */
static apr_uint32_t **seats;

static trial *trial_of(const request_rec *r)
{
    const conn_rec *c = r->connection;
    const sz_delivery *call = c->master ? sz_delivery_of(c) : NULL;

    return call ? call->probe : NULL;
}

static bool is_missing_file(const request_rec *r)
{
    return !r->proxyreq && r->finfo.filetype == APR_NOFILE
           && (!r->handler || strcmp(r->handler, "cgi-script") == 0);
}

static void record(trial *probe, request_rec *r, int status)
{
    probe->status = status;
    probe->is_proxied = r->proxyreq != PROXYREQ_NONE;
    probe->found_nothing =
        status == HTTP_NOT_FOUND || (status == OK && is_missing_file(r));
    if (ap_is_HTTP_VALID_RESPONSE(status) || status == OK) {
        r->status = status == OK ? HTTP_NO_CONTENT : status;
    }
}

/* As ap_process_async_request(), with mod_rewrite's handler_redirect().
 * Takes the place of httpd's own processing, so that neither a cache nor a
 * handler nor an ErrorDocument sees the probe. An internal redirect comes back
 * here. */
static int run_to_cut(request_rec *r, int is_lookup)
{
    trial *probe = trial_of(r);

    if (!probe || is_lookup) {
        return DECLINED;
    }
    if (r->main) {
        probe->was_stopped = true;
        return HTTP_SERVICE_UNAVAILABLE;
    }
    if (r->status != HTTP_OK) {
        record(probe, r, r->status);
        return DONE;
    }

    int status = ap_process_request_internal(r);

    if (probe->status != DECLINED) {
        return DONE;
    }
    probe->has_user |= r->user && *r->user;
    if (status == OK && r->handler && r->filename
        && strcmp(r->handler, "redirect-handler") == 0
        && strncmp(r->filename, "redirect:", 9) == 0) {
        ap_internal_redirect(apr_pstrcat(r->pool, r->filename + 9,
                                         r->args ? "?" : NULL, r->args, NULL),
                             r);
        return DONE;
    }
    /* mod_auth_basic names the user even when the password is wrong. */
    if (status == HTTP_UNAUTHORIZED && r->user && r->ap_auth_type
        && sz_starts_with(r->ap_auth_type, "Basic")) {
        probe->wrong_user = apr_pstrdup(probe->pool, r->user);
    }
    record(probe, r, status);
    return DONE;
}

/* For a subrequest that some module runs during the phases. */
static int refuse_handler(request_rec *r)
{
    trial *probe = trial_of(r);

    if (!probe) {
        return DECLINED;
    }
    probe->was_stopped = true;
    return HTTP_SERVICE_UNAVAILABLE;
}

/* httpd has just settled the route's configuration and log levels. */
static int leave_no_trace(request_rec *r)
{
    if (trial_of(r)) {
        r->log = sz_silent_log();
        sz_avoid_login_cache(r);
    }
    return DECLINED;
}

void sz_probe_register_hooks(void)
{
    ap_hook_quick_handler(run_to_cut, NULL, NULL, APR_HOOK_REALLY_FIRST - 10);
    ap_hook_post_perdir_config(leave_no_trace, NULL, NULL,
                               APR_HOOK_REALLY_FIRST);
    ap_hook_handler(refuse_handler, NULL, NULL, APR_HOOK_REALLY_FIRST - 10);
}

static const authz_provider *real_login;
static const authz_provider *real_logout;

static authz_status unless_probed(const authz_provider *provider,
                                  request_rec *r, const char *line,
                                  const void *parsed)
{
    trial *probe = trial_of(r);

    if (probe && r->user) {
        probe->was_stopped = true;
        return AUTHZ_GENERAL_ERROR;
    }
    return provider->check_authorization(r, line, parsed);
}

static authz_status shielded_login(request_rec *r, const char *line,
                                   const void *parsed)
{
    return unless_probed(real_login, r, line, parsed);
}

static authz_status shielded_logout(request_rec *r, const char *line,
                                    const void *parsed)
{
    return unless_probed(real_logout, r, line, parsed);
}

static const authz_provider *shield(const char *name, authz_provider shielded,
                                    apr_pool_t *pconf)
{
    const authz_provider *real =
        ap_lookup_provider(AUTHZ_PROVIDER_GROUP, name, AUTHZ_PROVIDER_VERSION);

    if (real) {
        shielded.parse_require_line = real->parse_require_line;
        ap_register_provider(pconf, AUTHZ_PROVIDER_GROUP, name,
                             AUTHZ_PROVIDER_VERSION,
                             apr_pmemdup(pconf, &shielded, sizeof(shielded)));
    }
    return real;
}

static bool asks_for_probes(const ap_directive_t *line, apr_pool_t *pool)
{
    return sz_directive_is(line, "SezzleeVisibilityTier")
           && ap_cstr_casecmp(sz_directive_word(line, pool), "probe") == 0;
}

/* It cannot wait for the directive: a Require line keeps the provider that it
 * finds as it is read. */
void sz_probe_shield_providers(apr_pool_t *pconf)
{
    if (!sz_directive_find(ap_conftree, asks_for_probes, pconf)) {
        return;
    }
    real_login =
        shield("dbd-login", (authz_provider){shielded_login, NULL}, pconf);
    real_logout =
        shield("dbd-logout", (authz_provider){shielded_logout, NULL}, pconf);
}

static bool share(apr_uint32_t **words, apr_size_t count, apr_pool_t *pconf)
{
    *words = *words ? *words : sz_shared_map(count * sizeof(**words), pconf);
    return *words != NULL;
}

bool sz_probe_prepare(apr_pool_t *pconf)
{
    const apr_array_header_t *gate_caches = sz_gate_caches();

    seats = apr_pcalloc(pconf, (apr_size_t)sz_config_endpoints()->nelts
                                   * sizeof(*seats));
    for (int i = 0; i < gate_caches->nelts; i++) {
        sz_gate_cache *gate_cache =
            APR_ARRAY_IDX(gate_caches, i, sz_gate_cache *);
        const sz_endpoint *endpoint = gate_cache->endpoint;

        if (endpoint->probes
            && !(share(&seats[endpoint->id],
                       (apr_size_t)endpoint->probe_concurrency, pconf)
                 && share(&gate_cache->unprobed,
                          gate_cache->plan.catalog->count / 32 + 1, pconf))) {
            return false;
        }
    }
    return true;
}

static bool is_vacant(apr_uint32_t holder)
{
    return !holder || sz_shared_has_died((pid_t)holder);
}

/* NULL when none came free in time. */
static apr_uint32_t *take_seat(const sz_endpoint *endpoint)
{
    apr_uint32_t *first = seats[endpoint->id];
    apr_time_t give_up_at = apr_time_now() + MAX_WAIT;

    do {
        for (int i = 0; i < endpoint->probe_concurrency; i++) {
            apr_uint32_t holder = apr_atomic_read32(&first[i]);

            if (is_vacant(holder)
                && apr_atomic_cas32(&first[i], (apr_uint32_t)getpid(), holder)
                       == holder) {
                return &first[i];
            }
        }
        apr_sleep(POLL_INTERVAL);
    } while (apr_time_now() < give_up_at);
    return NULL;
}

static bool is_off(const sz_gate_cache *gate_cache, const sz_tool *tool)
{
    return (apr_atomic_read32(&gate_cache->unprobed[tool->id / 32])
            >> (tool->id % 32))
           & 1;
}

static void turn_off(const sz_gate_cache *gate_cache, const sz_tool *tool,
                     request_rec *r, const char *cause)
{
    apr_uint32_t *word = &gate_cache->unprobed[tool->id / 32];
    apr_uint32_t bit = 1U << (tool->id % 32);
    apr_uint32_t before;

    do {
        before = apr_atomic_read32(word);
    } while (apr_atomic_cas32(word, before | bit, before) != before);
    if (!(before & bit)) {
        ap_log_rerror(APLOG_MARK, APLOG_WARNING, 0, r,
                      SZ_LOGNO(0210) "%s will no longer be probed: %s",
                      tool->name, cause);
    }
}

static const char *value_of(const sz_argument *argument,
                            const apr_table_t *declared)
{
    const char *value = apr_table_get(declared, argument->name);
    unsigned types = argument->types;

    value = value ? value : apr_table_get(declared, argument->wire_name);
    if (value || argument->sample) {
        return value ? value : argument->sample;
    }
    if (types & SZ_JSON_ARRAY && !(types & SZ_JSON_STRING)) {
        types = argument->item_types;
    }
    if (types & SZ_JSON_STRING) {
        return "probe";
    }
    return types & SZ_JSON_BOOLEAN ? "true" : "1";
}

/* The tool's request with its path arguments alone. */
static sz_outcome compose(sz_request *request, const sz_tool *tool,
                          const sz_endpoint *endpoint, request_rec *r,
                          apr_pool_t *pool)
{
    sz_tool *bare = apr_pmemdup(pool, tool, sizeof(*tool));
    sz_argument *kept = apr_palloc(pool, tool->arguments.count * sizeof(*kept));
    json_t *values = sz_pooled_json(json_object(), pool);

    bare->arguments = (sz_arguments){kept, 0};
    bare->body_kind = SZ_BODY_NONE;
    bare->body_required = bare->body_open = 0;
    for (apr_size_t i = 0; i < tool->arguments.count; i++) {
        const sz_argument *argument = &tool->arguments.items[i];

        if (argument->place != SZ_IN_PATH) {
            continue;
        }
        kept[bare->arguments.count++] = *argument;
        if (argument->source == SZ_FROM_AGENT) {
            kept[bare->arguments.count - 1].types = SZ_JSON_STRING;
            json_object_set_new(
                values, argument->name,
                json_string(value_of(argument, endpoint->probe_values)));
        }
    }
    return sz_compose(
        request, bare,
        sz_json_parse(
            pool, sz_str_of(sz_pooled_json_dump(values, JSON_COMPACT, pool)),
            NULL),
        sz_caller_of(r), &(sz_answer){.json = sz_buf_make(pool, 128)}, pool);
}

/* Returns false when it could not be sent this time. */
static bool send_probe(trial *probe, sz_viewer *viewer,
                       const sz_endpoint *endpoint, const sz_tool *tool,
                       apr_pool_t *pool)
{
    request_rec *r = viewer->r;
    sz_request request;

    if (compose(&request, tool, endpoint, r, pool) != SZ_OK) {
        return false;
    }

    apr_uint32_t *seat = take_seat(endpoint);

    if (!seat) {
        viewer->has_stopped_probing = true;
        return false;
    }

    const sz_response *response = sz_dispatch(
        r, &(sz_delivery){.request = &request, .max_body = 1, .probe = probe},
        pool);

    apr_atomic_set32(seat, 0);
    if (response->refused_after_login) {
        probe->wrong_user = NULL;
    }
    if (probe->status == DECLINED) { /* it was refused as it was read */
        probe->status = response->status ? response->status : DONE;
    }
    return response->state != SZ_RESPONSE_BUSY && sz_viewer_has_time(viewer);
}

static const char *cause_to_give_up(const trial *probe, apr_pool_t *pool)
{
    if (probe->was_stopped) {
        return "its route runs what a probe must not, such as dbd-login";
    }
    if (probe->found_nothing) {
        return "the probe's path did not route; set SezzleeProbeValue";
    }
    if (probe->status == OK || probe->status == HTTP_UNAUTHORIZED
        || probe->status == HTTP_FORBIDDEN
        || probe->status == HTTP_TOO_MANY_REQUESTS
        || probe->status == HTTP_REQUEST_TIME_OUT
        || ap_is_HTTP_SERVER_ERROR(probe->status)) {
        return NULL;
    }
    return probe->status == DONE
               ? "a module answered the probe itself"
               : apr_psprintf(pool, "the probe got the status %d",
                              probe->status);
}

static sz_verdict verdict_of(const trial *probe, const sz_tool *tool,
                             sz_outcomes outcomes)
{
    if (probe->status == HTTP_UNAUTHORIZED || probe->status == HTTP_FORBIDDEN) {
        return SZ_DENY;
    }

    bool backend_decides =
        (outcomes & SZ_HANDLER_MAY_REFUSE)
        || (tool->credentials == SZ_CREDENTIALS_NEEDED && !probe->has_user
            && !(outcomes & SZ_HANDLER_IS_DECLARED));

    return probe->status == OK && !backend_decides ? SZ_ALLOW : SZ_UNKNOWN;
}

sz_verdict sz_probe(sz_viewer *viewer, const sz_gate_cache *gate_cache,
                    const sz_tool *tool, sz_outcomes outcomes)
{
    request_rec *r = viewer->r;
    trial probe = {.status = DECLINED, .pool = r->pool};
    apr_pool_t *pool;

    /* Each further try of a wrong password would count toward a lock-out. */
    if (!gate_cache->unprobed || viewer->has_stopped_probing
        || is_off(gate_cache, tool) || (outcomes & SZ_PASSWORD_WAS_REFUSED)
        || !sz_viewer_has_time(viewer)) {
        return SZ_UNKNOWN;
    }
    apr_pool_create(&pool, r->pool);
    apr_pool_tag(pool, "sezzlee_probe");

    bool was_sent =
        send_probe(&probe, viewer, gate_cache->endpoint, tool, pool);

    apr_pool_destroy(pool);
    if (!was_sent) {
        return SZ_UNKNOWN;
    }
    if (probe.wrong_user && !r->user) {
        viewer->has_stopped_probing = true;
        if (!viewer->has_reported) {
            sz_authn_log_wrong_password(r, probe.wrong_user);
        }
    }

    const char *cause = cause_to_give_up(&probe, r->pool);

    if (cause) {
        turn_off(gate_cache, tool, r, cause);
        return SZ_UNKNOWN;
    }
    ap_log_rerror(APLOG_MARK, APLOG_DEBUG, 0, r, "%s: the probe got %d",
                  tool->name,
                  probe.status == OK ? HTTP_NO_CONTENT : probe.status);
    if (viewer->gates->has_action && !probe.is_proxied) {
        outcomes |= SZ_HANDLER_MAY_REFUSE;
    }
    return verdict_of(&probe, tool, outcomes);
}
