#include "visibility/visibility.h"

#include "visibility/probe.h"
#include "visibility/review.h"
#include "visibility/visit.h"

void sz_visibility_view(request_rec *r, const sz_endpoint *endpoint,
                        sz_view *view)
{
    sz_visit *visit = sz_visit_of(r, endpoint);

    sz_visit_decide_all(visit);
    view->gate_of = visit->viewer->gates->gate_of;
    view->verdicts = visit->decisions->bytes;
    view->least_shown = SZ_UNKNOWN;
    memcpy(view->counts, visit->decisions->counts, sizeof(view->counts));
}

sz_verdict sz_visibility_of(request_rec *r, const sz_endpoint *endpoint,
                            const sz_tool *tool)
{
    return sz_verdict_of(sz_visit_outcomes(sz_visit_of(r, endpoint), tool));
}

sz_verdict sz_visibility_probe(request_rec *r, const sz_endpoint *endpoint,
                               const sz_tool *tool)
{
    sz_visit *visit = sz_visit_of(r, endpoint);

    return sz_probe(visit->viewer, visit->gate_cache, tool,
                    sz_visit_outcomes(visit, tool));
}

sz_explanation sz_visibility_explain(request_rec *r,
                                     const sz_endpoint *endpoint,
                                     const sz_tool *tool)
{
    sz_review *review = sz_review_as_viewer(r, endpoint);
    sz_finding finding = sz_review_tool(review, tool);
    const apr_array_header_t *lines = sz_review_rules(review, tool);
    apr_array_header_t *rules = apr_array_make(r->pool, 4, sizeof(char *));

    for (int i = 0; i < lines->nelts; i++) {
        const sz_outline_line *line = &APR_ARRAY_IDX(lines, i, sz_outline_line);

        APR_ARRAY_PUSH(rules, const char *) = apr_pstrcat(
            r->pool, line->origin ? line->origin : "", ": ", line->text, NULL);
    }
    return (sz_explanation){
        finding.verdict,
        finding.reason,
        {(const char *const *)rules->elts, (apr_size_t)rules->nelts}};
}
