#include "authz/visibility.h"

#include "authz/probe.h"
#include "authz/report.h"
#include "server/log.h"

#define VISIT_KEY "sezzlee-visibility"

/* One request's dealings with one endpoint. */
typedef struct visit {
    sz_watch *watch;
    sz_edition *edition;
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
    apr_interval_time_t ttl = at->watch->endpoint->visibility_ttl;

    at->key = sz_view_cache_key(viewer);
    apr_thread_mutex_lock(at->watch->lock);
    at->decisions = sz_view_cache_get(at->edition->cache, &at->key,
                                      at->now - ttl + 1, at->now, viewer->pool);
    apr_thread_mutex_unlock(at->watch->lock);
    if (at->decisions) {
        ap_log_rerror(APLOG_MARK, APLOG_DEBUG, 0, viewer->r,
                      "this caller's last decisions still hold");
    }
}

static visit *start_visit(request_rec *r, const sz_endpoint *endpoint)
{
    visit *at = apr_pcalloc(r->pool, sizeof(*at));

    at->now = apr_time_now();
    at->watch = sz_watch_of(endpoint, r->server);
    at->edition = sz_watch_hold(at->watch, at->now, r->pool);
    at->viewer = sz_viewer_make(r, at->edition->gates, r->pool);
    at->viewer->may_reuse_login =
        !r->prev && r->method_number == M_POST && r->server == at->watch->server
        && strcmp(r->uri, at->watch->plan.own_path) == 0;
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

    while (at && at->watch->endpoint != endpoint) {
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
        sz_prospects prospects = sz_decide(viewer, &gates->items[number]);
        const char *reason = sz_decision_reason(viewer, prospects);
        const apr_array_header_t *rules =
            sz_report_gate(viewer, &gates->items[number]).rules;

        *known = apr_palloc(viewer->pool, sizeof(**known));
        **known = (sz_explanation){
            sz_verdict_of(prospects),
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
    const sz_catalog *catalog = at->watch->plan.catalog;
    sz_decisions *decisions =
        apr_pcalloc(viewer->pool, sz_decisions_size(gates));

    for (apr_size_t i = 0; i < gates->count; i++) {
        sz_prospects prospects = sz_decide(viewer, &gates->items[i]);
        sz_verdict verdict = sz_verdict_of(prospects);

        decisions->bytes[i] = (unsigned char)verdict;
        decisions->bytes[gates->count + i] = (unsigned char)prospects;
        decisions->counts[verdict] += gates->items[i].tool_count;
    }
    at->decisions = decisions;
    sz_viewer_report_failure(viewer);
    if (at->watch->endpoint->visibility_ttl) {
        apr_thread_mutex_lock(at->watch->lock);
        sz_view_cache_put(at->edition->cache, &at->key, decisions, at->now);
        apr_thread_mutex_unlock(at->watch->lock);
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

static sz_prospects prospects_of(visit *at, const sz_tool *tool)
{
    const sz_gates *gates = at->viewer->gates;
    apr_uint32_t number = gates->gate_of[tool->id];

    if (at->decisions) {
        return at->decisions->bytes[gates->count + number];
    }

    sz_prospects prospects = sz_decide(at->viewer, &gates->items[number]);

    sz_viewer_report_failure(at->viewer);
    if (APLOGrdebug(at->viewer->r)) {
        log_decision(at, tool);
    }
    return prospects;
}

sz_verdict sz_visibility_of(request_rec *r, const sz_endpoint *endpoint,
                            const sz_tool *tool)
{
    return sz_verdict_of(prospects_of(visit_of(r, endpoint), tool));
}

sz_verdict sz_visibility_probe(request_rec *r, const sz_endpoint *endpoint,
                               const sz_tool *tool)
{
    visit *at = visit_of(r, endpoint);

    return sz_probe(&at->probing, at->viewer, at->watch, tool,
                    prospects_of(at, tool));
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

int sz_visibility_is_guarded(request_rec *r)
{
    sz_gate_plan plan = {.site = sz_site_of(r->server),
                         .own_method = r->method,
                         .own_path = r->uri};

    if (!plan.site) {
        return 0;
    }

    const sz_gates *gates = sz_gates_build(&plan, r->pool);
    const sz_course course = {.hop_count = 1, .hops = &gates->own_hop};
    const sz_course *courses = &course;
    sz_viewer *worst = sz_viewer_make(r, gates, r->pool);

    worst->pretence = SZ_PRETEND_WORST;
    return sz_verdict_of(sz_decide(
               worst, &(sz_gate){.courses = &courses, .course_count = 1}))
           == SZ_DENY;
}
