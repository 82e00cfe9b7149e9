/* One caller's view of a catalog. Tools that share their access rules share a
 * gate, so a view holds a verdict per gate. */
#ifndef SZ_VIEW_H
#define SZ_VIEW_H

#include <stdbool.h>

#include "apr.h"

typedef enum {
    SZ_DENY,
    SZ_UNKNOWN,
    SZ_ALLOW,
    SZ_VERDICT_COUNT
} sz_verdict;

static inline const char *sz_verdict_name(sz_verdict verdict)
{
    static const char *const names[SZ_VERDICT_COUNT] = {
        [SZ_DENY] = "deny", [SZ_UNKNOWN] = "unknown", [SZ_ALLOW] = "allow"};

    return names[verdict];
}

typedef struct {
    const apr_uint32_t *gate_of;         /* by tool id */
    const unsigned char *verdicts;       /* an sz_verdict, by gate */
    apr_size_t counts[SZ_VERDICT_COUNT]; /* of tools, by verdict */
    sz_verdict least_shown;              /* SZ_UNKNOWN or SZ_ALLOW */
} sz_view;

static inline sz_verdict sz_view_verdict(const sz_view *view, apr_uint32_t id)
{
    return (sz_verdict)view->verdicts[view->gate_of[id]];
}

static inline bool sz_view_shows(const sz_view *view, apr_uint32_t id)
{
    return sz_view_verdict(view, id) >= view->least_shown;
}

static inline apr_size_t sz_view_total(const sz_view *view)
{
    return view->counts[SZ_ALLOW]
           + (view->least_shown == SZ_UNKNOWN ? view->counts[SZ_UNKNOWN] : 0);
}

#endif
