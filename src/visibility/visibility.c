#include "visibility/visibility.h"

#include "visibility/probe.h"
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
