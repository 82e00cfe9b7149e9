/* What a caller may see, from the server's own access rules. Safe from any
 * thread. Nothing here decides a real request. `r` is a request for an
 * endpoint or a status page, and results live in its pool. */
#ifndef SZ_VISIBILITY_H
#define SZ_VISIBILITY_H

#include "search/view.h"
#include "httpd/config.h"

/* Every tool's verdict. The view's least_shown is SZ_UNKNOWN. */
void sz_visibility_view(request_rec *r, const sz_endpoint *endpoint,
                        sz_view *view);

/* One tool's verdict, for no more than the cost of its gate. */
sz_verdict sz_visibility_of(request_rec *r, const sz_endpoint *endpoint,
                            const sz_tool *tool);

/* Try to settle an SZ_UNKNOWN verdict with a probe. The caller keeps to
 * SezzleeProbeTopK. */
sz_verdict sz_visibility_probe(request_rec *r, const sz_endpoint *endpoint,
                               const sz_tool *tool);

#endif
