#include "visibility/review.h"

#include "visibility/decide/authn.h"
#include "visibility/decide/decide.h"
#include "visibility/decide/persona_caller.h"
#include "visibility/probe.h"
#include "visibility/visit.h"

typedef struct {
    sz_finding finding; /* its reason is NULL until the gate is decided */
    sz_outcomes outcomes;
} gate_finding;

struct sz_review {
    sz_viewer *viewer;
    const sz_gate_cache *gate_cache; /* NULL where no probe may be sent */
    sz_finding endpoint;
    gate_finding *gates;
};

static sz_finding finding_of(const sz_decision *decision, apr_pool_t *pool)
{
    sz_doubt reason = sz_decision_reason(decision, pool);

    return (sz_finding){.verdict = sz_verdict_of(decision->outcomes),
                        .reason = reason.cause,
                        .fix = reason.fix};
}

sz_review *sz_review_make(sz_viewer *viewer)
{
    sz_review *review = apr_palloc(viewer->pool, sizeof(*review));
    sz_decision own = sz_decide_endpoint(viewer);

    *review = (sz_review){
        .viewer = viewer,
        .endpoint = finding_of(&own, viewer->pool),
        .gates = apr_pcalloc(viewer->pool,
                             viewer->gates->count * sizeof(gate_finding))};
    return review;
}

sz_review *sz_review_as_viewer(request_rec *r, const sz_endpoint *endpoint)
{
    sz_visit *visit = sz_visit_of(r, endpoint);
    sz_review *review = sz_review_make(visit->viewer);

    review->gate_cache = visit->gate_cache;
    sz_authn_report_failure(visit->viewer);
    return review;
}

sz_review *sz_review_as_persona(request_rec *r, const sz_persona *persona)
{
    const sz_viewer *real = sz_visit_of(r, persona->endpoint)->viewer;
    sz_viewer *viewer = sz_persona_viewer(persona, real->premerged, r->pool);

    viewer->lender = r;
    return sz_review_make(viewer);
}

sz_finding sz_review_endpoint(sz_review *review)
{
    return review->endpoint;
}

static sz_finding within_endpoint(const sz_review *review, sz_finding finding)
{
    if (review->endpoint.verdict < finding.verdict) {
        finding = review->endpoint;
        finding.reason =
            apr_pstrcat(review->viewer->pool,
                        "the endpoint itself: ", finding.reason, NULL);
    }
    return finding;
}

static const gate_finding *review_gate(sz_review *review, apr_size_t number)
{
    sz_viewer *viewer = review->viewer;
    gate_finding *known = &review->gates[number];

    if (!known->finding.reason) {
        sz_decision decision = sz_decide(viewer, &viewer->gates->items[number]);
        sz_finding finding = finding_of(&decision, viewer->pool);

        finding.awaits_probe = finding.verdict == SZ_UNKNOWN
                               && viewer->endpoint->probes
                               && viewer->endpoint->probe_top_k;
        *known =
            (gate_finding){within_endpoint(review, finding), decision.outcomes};
        if (!viewer->persona && viewer->r) {
            sz_authn_report_failure(viewer);
        }
    }
    return known;
}

sz_finding sz_review_tool(sz_review *review, const sz_tool *tool)
{
    return review_gate(review, review->viewer->gates->gate_of[tool->id])
        ->finding;
}

sz_finding sz_review_probed_tool(sz_review *review, const sz_tool *tool)
{
    const gate_finding *known =
        review_gate(review, review->viewer->gates->gate_of[tool->id]);
    sz_finding finding = known->finding;

    if (!finding.awaits_probe || !review->gate_cache) {
        return finding;
    }
    finding.awaits_probe = false;
    finding.was_probed = true;
    finding.verdict =
        sz_probe(review->viewer, review->gate_cache, tool, known->outcomes);
    if (finding.verdict != SZ_UNKNOWN) {
        finding.reason = finding.verdict == SZ_ALLOW ? "a probe was admitted"
                                                     : "a probe was refused";
        finding.fix = NULL;
    }
    return within_endpoint(review, finding);
}

void sz_review_view(sz_review *review, sz_view *view)
{
    const sz_gates *gates = review->viewer->gates;
    unsigned char *verdicts = apr_palloc(review->viewer->pool, gates->count);

    *view = (sz_view){.gate_of = gates->gate_of,
                      .verdicts = verdicts,
                      .least_shown = SZ_UNKNOWN};
    for (apr_size_t i = 0; i < gates->count; i++) {
        verdicts[i] = (unsigned char)review_gate(review, i)->finding.verdict;
        view->counts[verdicts[i]] += gates->items[i].tool_count;
    }
}

static void list_all(void *review, sz_view *view)
{
    sz_review_view(review, view);
}

static sz_verdict list_one(void *review, const sz_tool *tool)
{
    return sz_review_tool(review, tool).verdict;
}

static sz_verdict probe_one(void *review, const sz_tool *tool)
{
    return sz_review_probed_tool(review, tool).verdict;
}

sz_lister sz_review_lister(sz_review *review)
{
    const sz_endpoint *endpoint = review->viewer->endpoint;

    return (sz_lister){.baton = review,
                       .view = list_all,
                       .verdict = list_one,
                       .probe = probe_one,
                       .probes_per_search =
                           endpoint->probes ? endpoint->probe_top_k : 0};
}

static int compare_groups(const void *one, const void *other)
{
    const sz_doubt_group *first = one;
    const sz_doubt_group *second = other;
    int by_size = second->tools->nelts - first->tools->nelts;

    return by_size ? by_size : strcmp(first->cause, second->cause);
}

apr_array_header_t *sz_review_doubts(sz_review *review)
{
    apr_pool_t *pool = review->viewer->pool;
    const sz_catalog *catalog = review->viewer->endpoint->service.catalog;
    apr_array_header_t *groups =
        apr_array_make(pool, 4, sizeof(sz_doubt_group));
    apr_hash_t *tools_by_cause = apr_hash_make(pool);

    for (apr_size_t i = 0; i < catalog->count; i++) {
        sz_finding finding = sz_review_tool(review, &catalog->tools[i]);

        if (finding.verdict != SZ_UNKNOWN) {
            continue;
        }

        apr_array_header_t *tools =
            apr_hash_get(tools_by_cause, finding.reason, APR_HASH_KEY_STRING);

        if (!tools) {
            tools = apr_array_make(pool, 4, sizeof(sz_tool *));
            apr_hash_set(tools_by_cause, finding.reason, APR_HASH_KEY_STRING,
                         tools);
            APR_ARRAY_PUSH(groups, sz_doubt_group) =
                (sz_doubt_group){finding.reason, finding.fix, tools};
        }
        APR_ARRAY_PUSH(tools, const sz_tool *) = &catalog->tools[i];
    }
    qsort(groups->elts, (apr_size_t)groups->nelts, sizeof(sz_doubt_group),
          compare_groups);
    return groups;
}

apr_array_header_t *sz_review_rules(sz_review *review, const sz_tool *tool)
{
    return sz_outline_rules(review->viewer,
                            sz_gate_of_tool(review->viewer->gates, tool));
}

apr_array_header_t *sz_review_ways(sz_review *review, const sz_tool *tool)
{
    return sz_outline_ways(review->viewer,
                           sz_gate_of_tool(review->viewer->gates, tool));
}

apr_array_header_t *sz_review_endpoint_rules(sz_review *review)
{
    return sz_outline_endpoint(review->viewer);
}
