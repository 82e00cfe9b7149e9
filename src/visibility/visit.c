#include "visibility/visit.h"

#include "httpd/log.h"
#include "visibility/decide/authn.h"
#include "visibility/decide/decide.h"

#define VISIT_KEY "sezzlee-visibility"

static sz_visit *start_visit(request_rec *r, const sz_endpoint *endpoint)
{
    sz_visit *visit = apr_pcalloc(r->pool, sizeof(*visit));
    sz_gate_cache *gate_cache = sz_gate_cache_of(endpoint, r->server);

    visit->gate_cache = gate_cache;
    visit->cache =
        sz_gate_cache_hold(gate_cache, apr_time_now(), r->pool)->cache;
    visit->viewer = sz_viewer_make(
        r, endpoint, sz_view_cache_premerged(visit->cache), r->pool);
    visit->viewer->may_reuse_login =
        !r->prev && r->method_number == M_POST
        && r->server == gate_cache->server
        && strcmp(r->uri, gate_cache->plan.own_path) == 0;
    visit->key = sz_view_cache_key(visit->viewer);
    visit->decisions = sz_view_cache_get(visit->cache, &visit->key,
                                         endpoint->visibility_ttl, r->pool);
    if (visit->decisions) {
        ap_log_rerror(APLOG_MARK, APLOG_DEBUG, 0, r,
                      "this caller's last decisions still hold");
    }
    return visit;
}

sz_visit *sz_visit_of(request_rec *r, const sz_endpoint *endpoint)
{
    void *first;

    apr_pool_userdata_get(&first, VISIT_KEY, r->pool);

    sz_visit *visit = first;

    while (visit && visit->gate_cache->endpoint != endpoint) {
        visit = visit->next;
    }
    if (!visit) {
        visit = start_visit(r, endpoint);
        visit->next = first;
        apr_pool_userdata_setn(visit, VISIT_KEY, NULL, r->pool);
    }
    return visit;
}

static void log_decision(sz_viewer *viewer, const sz_tool *tool,
                         const sz_decision *decision)
{
    ap_log_rerror(APLOG_MARK, APLOG_DEBUG, 0, viewer->r, "%s: %s: %s",
                  tool->name,
                  sz_verdict_name(sz_verdict_of(decision->outcomes)),
                  sz_doubt_text(sz_decision_reason(decision, viewer->pool),
                                viewer->pool));
}

static void log_all(sz_viewer *viewer)
{
    const sz_catalog *catalog = viewer->endpoint->service.catalog;

    for (apr_size_t i = 0; i < catalog->count; i++) {
        const sz_tool *tool = &catalog->tools[i];
        sz_decision decision =
            sz_decide(viewer, sz_gate_of_tool(viewer->gates, tool));

        log_decision(viewer, tool, &decision);
    }
}

static sz_decisions *decide_all(sz_viewer *viewer)
{
    const sz_gates *gates = viewer->gates;
    sz_decisions *decisions =
        apr_pcalloc(viewer->pool, sz_decisions_size(gates));

    for (apr_size_t i = 0; i < gates->count; i++) {
        sz_outcomes outcomes = sz_decide(viewer, &gates->items[i]).outcomes;
        sz_verdict verdict = sz_verdict_of(outcomes);

        decisions->bytes[i] = (unsigned char)verdict;
        decisions->bytes[gates->count + i] = (unsigned char)outcomes;
        decisions->counts[verdict] += gates->items[i].tool_count;
    }
    return decisions;
}

void sz_visit_decide_all(sz_visit *visit)
{
    sz_viewer *viewer = visit->viewer;

    if (visit->decisions) {
        return;
    }
    visit->decisions = sz_view_cache_make_view(visit->cache, &visit->key,
                                               viewer->endpoint->visibility_ttl,
                                               decide_all, viewer);
    for (apr_size_t i = 0; i < viewer->gates->count; i++) {
        if (visit->decisions->bytes[i] == SZ_DENY) {
            sz_view_cache_set_hidden(visit->cache, i, true);
        }
    }
    sz_authn_report_failure(viewer);
    if (viewer->is_late) {
        ap_log_rerror(
            APLOG_MARK, APLOG_INFO, 0, viewer->r,
            SZ_LOGNO(0252) "%s: a listing ran out of time or lost its "
                           "client, and left some tools unknown",
            viewer->endpoint->path);
    }
    if (APLOGrdebug(viewer->r)) {
        log_all(viewer);
    }
}

sz_outcomes sz_visit_outcomes(sz_visit *visit, const sz_tool *tool)
{
    sz_viewer *viewer = visit->viewer;
    apr_uint32_t number = viewer->gates->gate_of[tool->id];

    if (visit->decisions) {
        return visit->decisions->bytes[viewer->gates->count + number];
    }

    sz_decision decision = sz_decide(viewer, &viewer->gates->items[number]);

    if (sz_verdict_of(decision.outcomes) == SZ_DENY) {
        sz_view_cache_set_hidden(visit->cache, number, true);
    }
    if (!viewer->is_answered) {
        sz_authn_report_failure(viewer);
    }
    if (APLOGrdebug(viewer->r)) {
        log_decision(viewer, tool, &decision);
    }
    return decision.outcomes;
}
