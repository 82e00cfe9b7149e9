/* One request's dealings with the gates of one endpoint. For the thread that
 * serves the request. */
#ifndef SZ_VISIT_H
#define SZ_VISIT_H

#include "visibility/gate_cache.h"

typedef struct sz_visit {
    sz_gate_cache *gate_cache;
    sz_view_cache *cache;
    sz_viewer *viewer;
    sz_digest key;           /* of the caller */
    sz_decisions *decisions; /* for every gate, or NULL */
    struct sz_visit *next;
} sz_visit;

/* The same for each use by `r`. It starts with the caller's last decisions, if
 * they still hold. */
sz_visit *sz_visit_of(request_rec *r, const sz_endpoint *endpoint);

/* Fills in `decisions`. */
void sz_visit_decide_all(sz_visit *visit);

/* Of the tool's gate, which alone is decided if need be. */
sz_outcomes sz_visit_outcomes(sz_visit *visit, const sz_tool *tool);

static inline const sz_gate *sz_gate_of_tool(const sz_gates *gates,
                                             const sz_tool *tool)
{
    return &gates->items[gates->gate_of[tool->id]];
}

#endif
