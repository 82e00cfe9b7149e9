#include "visibility/visibility.h"

#include "visibility/probe.h"
#include "visibility/report.h"
#include "httpd/log.h"

#define VISIT_KEY "sezzlee-visibility"

/* One request's dealings with one endpoint. */
typedef struct visit {
    sz_gate_cache *gate_cache;
    sz_generation *generation;
    sz_viewer *viewer;
    apr_time_t now;
    sz_digest key;
    sz_decisions *decisions;       /* for every gate, or NULL */
    sz_explanation **explanations; /* by gate */
    sz_probing probing;
    struct visit *next;
} visit;

static void consult_cache(visit *at)
{
    sz_viewer *viewer = at->viewer;
    apr_interval_time_t ttl = at->gate_cache->endpoint->visibility_ttl;

    at->key = sz_view_cache_key(viewer);
    apr_thread_mutex_lock(at->gate_cache->lock);
    at->decisions = sz_view_cache_get(at->generation->cache, &at->key,
                                      at->now - ttl + 1, at->now, viewer->pool);
    apr_thread_mutex_unlock(at->gate_cache->lock);
    if (at->decisions) {
        ap_log_rerror(APLOG_MARK, APLOG_DEBUG, 0, viewer->r,
                      "this caller's last decisions still hold");
    }
}

static visit *start_visit(request_rec *r, const sz_endpoint *endpoint)
{
    visit *at = apr_pcalloc(r->pool, sizeof(*at));

    at->now = apr_time_now();
    at->gate_cache = sz_gate_cache_of(endpoint, r->server);
    at->generation = sz_gate_cache_hold(at->gate_cache, at->now, r->pool);
    at->viewer = sz_viewer_make(r, at->generation->gates, r->pool);
    at->viewer->may_reuse_login =
        !r->prev && r->method_number == M_POST
        && r->server == at->gate_cache->server
        && strcmp(r->uri, at->gate_cache->plan.own_path) == 0;
    if (endpoint->visibility_ttl) {
        consult_cache(at);
    }
    return at;
}

static visit *visit_of(request_rec *r, const sz_endpoint *endpoint)
{
    void *first;

    apr_pool_userdata_get(&first, VISIT_KEY, r->pool);

    visit *at = first;

    while (at && at->gate_cache->endpoint != endpoint) {
        at = at->next;
    }
    if (!at) {
        at = start_visit(r, endpoint);
        at->next = first;
        apr_pool_userdata_setn(at, VISIT_KEY, NULL, r->pool);
    }
    return at;
}

static const sz_explanation *explain(visit *at, const sz_tool *tool)
{
    sz_viewer *viewer = at->viewer;
    const sz_gates *gates = viewer->gates;

    if (!at->explanations) {
        at->explanations =
            apr_pcalloc(viewer->pool, gates->count * sizeof(void *));
    }

    apr_uint32_t number = gates->gate_of[tool->id];
    sz_explanation **known = &at->explanations[number];

    if (!*known) {
        sz_possibilities possibilities =
            sz_decide(viewer, &gates->items[number]);
        const char *reason = sz_decision_reason(viewer, possibilities);
        const apr_array_header_t *rules =
            sz_report_gate(viewer, &gates->items[number]).rules;

        *known = apr_palloc(viewer->pool, sizeof(**known));
        **known = (sz_explanation){
            sz_verdict_of(possibilities),
            reason,
            {(const char *const *)rules->elts, (apr_size_t)rules->nelts}};
    }
    return *known;
}

static void log_decision(visit *at, const sz_tool *tool)
{
    const sz_explanation *explanation = explain(at, tool);

    ap_log_rerror(APLOG_MARK, APLOG_DEBUG, 0, at->viewer->r, "%s: %s: %s",
                  tool->name, sz_verdict_name(explanation->verdict),
                  explanation->reason);
}

static void decide_all(visit *at)
{
    sz_viewer *viewer = at->viewer;
    const sz_gates *gates = viewer->gates;
    const sz_catalog *catalog = at->gate_cache->plan.catalog;
    sz_decisions *decisions =
        apr_pcalloc(viewer->pool, sz_decisions_size(gates));

    for (apr_size_t i = 0; i < gates->count; i++) {
        sz_possibilities possibilities = sz_decide(viewer, &gates->items[i]);
        sz_verdict verdict = sz_verdict_of(possibilities);

        decisions->bytes[i] = (unsigned char)verdict;
        decisions->bytes[gates->count + i] = (unsigned char)possibilities;
        decisions->counts[verdict] += gates->items[i].tool_count;
    }
    at->decisions = decisions;
    sz_viewer_report_failure(viewer);
    if (at->gate_cache->endpoint->visibility_ttl) {
        apr_thread_mutex_lock(at->gate_cache->lock);
        sz_view_cache_put(at->generation->cache, &at->key, decisions, at->now);
        apr_thread_mutex_unlock(at->gate_cache->lock);
    }
    for (apr_size_t i = 0; APLOGrdebug(viewer->r) && i < catalog->count; i++) {
        log_decision(at, &catalog->tools[i]);
    }
}

void sz_visibility_view(request_rec *r, const sz_endpoint *endpoint,
                        sz_view *view)
{
    visit *at = visit_of(r, endpoint);

    if (!at->decisions) {
        decide_all(at);
    }
    view->gate_of = at->viewer->gates->gate_of;
    view->verdicts = at->decisions->bytes;
    view->least_shown = SZ_UNKNOWN;
    memcpy(view->counts, at->decisions->counts, sizeof(view->counts));
}

static sz_possibilities possibilities_of(visit *at, const sz_tool *tool)
{
    const sz_gates *gates = at->viewer->gates;
    apr_uint32_t number = gates->gate_of[tool->id];

    if (at->decisions) {
        return at->decisions->bytes[gates->count + number];
    }

    sz_possibilities possibilities =
        sz_decide(at->viewer, &gates->items[number]);

    sz_viewer_report_failure(at->viewer);
    if (APLOGrdebug(at->viewer->r)) {
        log_decision(at, tool);
    }
    return possibilities;
}

sz_verdict sz_visibility_of(request_rec *r, const sz_endpoint *endpoint,
                            const sz_tool *tool)
{
    return sz_verdict_of(possibilities_of(visit_of(r, endpoint), tool));
}

sz_verdict sz_visibility_probe(request_rec *r, const sz_endpoint *endpoint,
                               const sz_tool *tool)
{
    visit *at = visit_of(r, endpoint);

    return sz_probe(&at->probing, at->viewer, at->gate_cache, tool,
                    possibilities_of(at, tool));
}

sz_explanation sz_visibility_explain(request_rec *r,
                                     const sz_endpoint *endpoint,
                                     const sz_tool *tool)
{
    visit *at = visit_of(r, endpoint);
    const sz_explanation *explanation = explain(at, tool);

    sz_viewer_report_failure(at->viewer);
    return *explanation;
}

bool sz_visibility_is_guarded(request_rec *r)
{
    sz_gate_plan plan = {.vhost = sz_vhost_of(r->server),
                         .own_method = r->method,
                         .own_path = r->uri};

    if (!plan.vhost) {
        return false;
    }

    const sz_gates *gates = sz_gates_build(&plan, r->pool);
    const sz_branch branch = {.check_count = 1, .checks = &gates->own_check};
    const sz_branch *branches = &branch;
    sz_viewer *worst = sz_viewer_make(r, gates, r->pool);

    worst->pretence = SZ_PRETEND_WORST;
    return sz_verdict_of(sz_decide(
               worst, &(sz_gate){.branches = &branches, .branch_count = 1}))
           == SZ_DENY;
}
