#include "visibility/drift.h"

#include "apr_atomic.h"

#include "httpd/log.h"
#include "httpd/shared.h"
#include "store/counters.h"
#include "visibility/visit.h"

typedef enum {
    REFUSED_BY_HTTPD,
    REFUSED_BY_BACKEND,
    ADMITTED_BY_HTTPD,
    ADMITTED_BY_BACKEND,
    KIND_COUNT
} mismatch_kind;

/* One tool's, in shared memory. */
typedef struct {
    apr_uint32_t counts[KIND_COUNT];
    apr_uint32_t is_logged[KIND_COUNT]; /* kept by a gate's first tool */
} tally;

static tally **tallies; /* by endpoint id, then by tool id */

bool sz_drift_prepare(apr_pool_t *pconf)
{
    const apr_array_header_t *endpoints = sz_config_endpoints();

    tallies = apr_palloc(pconf, (apr_size_t)endpoints->nelts * sizeof(void *));
    for (int i = 0; i < endpoints->nelts; i++) {
        const sz_endpoint *endpoint =
            APR_ARRAY_IDX(endpoints, i, sz_endpoint *);

        tallies[i] = sz_shared_map(
            (endpoint->service.catalog->count + 1) * sizeof(tally), pconf);
        if (!tallies[i]) {
            return false;
        }
    }
    return true;
}

static const char *fix_for(mismatch_kind kind, const sz_tool *tool,
                           apr_pool_t *pool)
{
    const char *section = apr_psprintf(
        pool, "<Location %.*s>", (int)strcspn(tool->path, "{"), tool->path);

    switch (kind) {
    case REFUSED_BY_HTTPD:
        return apr_psprintf(
            pool,
            "unless a rule has just changed, a module refuses that "
            "listing does not read; put \"SezzleeHandlerGuard "
            "undeclared\" in %s, or its check as a Require line",
            section);
    case REFUSED_BY_BACKEND:
        return apr_psprintf(
            pool,
            "give %s a Require line for those whom the backend admits, or "
            "declare its check with SezzleeSecurity or SezzleeHandlerGuard",
            section);
    case ADMITTED_BY_HTTPD:
        return "unless a rule has just changed, listing misreads the route; "
               "compare it with \"httpd -t -D DUMP_SEZZLEE\", and put its "
               "Require lines in a <Location>";
    default:
        return "its SezzleeHandlerGuard or SezzleeSecurity line asks for more "
               "than the backend does; loosen that line";
    }
}

static sz_mismatch describe(mismatch_kind kind, const sz_tool *tool,
                            apr_uint32_t count, apr_pool_t *pool)
{
    static const char *const whats[KIND_COUNT] = {
        [REFUSED_BY_HTTPD] = "listed as certain, but httpd refused a call",
        [REFUSED_BY_BACKEND] =
            "listed as certain, but the backend refused a call",
        [ADMITTED_BY_HTTPD] = "hidden, but httpd admitted a call",
        [ADMITTED_BY_BACKEND] = "hidden, but the backend admitted a call"};

    return (sz_mismatch){.tool = tool,
                         .is_by_backend = kind == REFUSED_BY_BACKEND
                                          || kind == ADMITTED_BY_BACKEND,
                         .count = count,
                         .what = whats[kind],
                         .fix = fix_for(kind, tool, pool)};
}

/* Children number their gates apart, but agree on this. */
static apr_size_t first_tool_of_gate(const sz_gates *gates, const sz_tool *tool)
{
    apr_size_t id = 0;

    while (gates->gate_of[id] != gates->gate_of[tool->id]) {
        id++;
    }
    return id;
}

static void record(const sz_viewer *viewer, const sz_tool *tool,
                   mismatch_kind kind)
{
    const sz_endpoint *endpoint = viewer->endpoint;
    tally *by_tool = tallies[endpoint->id];
    sz_mismatch mismatch = describe(kind, tool, 1, viewer->pool);
    bool is_first_of_tool =
        apr_atomic_inc32(&by_tool[tool->id].counts[kind]) == 0;

    sz_counter_add(endpoint, mismatch.is_by_backend
                                 ? SZ_COUNT_MISMATCH_BY_BACKEND
                                 : SZ_COUNT_MISMATCH_BY_HTTPD);
    if (is_first_of_tool
        && !apr_atomic_xchg32(
            &by_tool[first_tool_of_gate(viewer->gates, tool)].is_logged[kind],
            1)) {
        ap_log_rerror(APLOG_MARK, APLOG_NOTICE, 0, viewer->r,
                      SZ_LOGNO(0253) "%s: %s was %s: %s", endpoint->path,
                      tool->name, mismatch.what, mismatch.fix);
    }
}

/* What was listed for this caller, or would be. */
static sz_outcomes listed_outcomes(sz_visit *visit, const sz_tool *tool)
{
    visit->viewer->is_answered = true;

    sz_outcomes outcomes = sz_visit_outcomes(visit, tool);

    visit->viewer->is_answered = false;
    return outcomes;
}

static void note_refusal(request_rec *r, const sz_endpoint *endpoint,
                         const sz_tool *tool, const sz_response *response)
{
    sz_visit *visit = sz_visit_of(r, endpoint);
    bool is_failed_login = response->is_from_httpd
                           && response->status == HTTP_UNAUTHORIZED
                           && !response->refused_after_login;

    /* Another try of a wrong password would count toward a lock-out. */
    if ((visit->decisions || !is_failed_login)
        && sz_verdict_of(listed_outcomes(visit, tool)) == SZ_ALLOW) {
        record(visit->viewer, tool,
               response->is_from_httpd ? REFUSED_BY_HTTPD : REFUSED_BY_BACKEND);
    }
}

/* Nearly every call comes here, so it goes on only if a listing of this child
 * has hidden the tool from somebody since the last look. */
static void note_success(request_rec *r, const sz_endpoint *endpoint,
                         const sz_tool *tool)
{
    const sz_generation *built =
        sz_gate_cache_peek(sz_gate_cache_of(endpoint, r->server), r->pool);

    if (!built
        || !sz_view_cache_was_hidden(built->cache,
                                     built->gates->gate_of[tool->id])) {
        return;
    }

    sz_visit *visit = sz_visit_of(r, endpoint);
    sz_outcomes outcomes = listed_outcomes(visit, tool);

    if (sz_verdict_of(outcomes) == SZ_DENY) {
        record(visit->viewer, tool,
               outcomes & SZ_HANDLER_MAY_REFUSE ? ADMITTED_BY_BACKEND
                                                : ADMITTED_BY_HTTPD);
    }
    else if (!visit->decisions) {
        sz_view_cache_set_hidden(
            visit->cache, visit->viewer->gates->gate_of[tool->id], false);
    }
}

void sz_drift_note(request_rec *r, const sz_endpoint *endpoint,
                   const sz_tool *tool, const sz_response *response)
{
    if (response->status == HTTP_UNAUTHORIZED
        || response->status == HTTP_FORBIDDEN) {
        note_refusal(r, endpoint, tool, response);
    }
    else if (ap_is_HTTP_SUCCESS(response->status)) {
        note_success(r, endpoint, tool);
    }
}

apr_array_header_t *sz_drift_mismatches(const sz_endpoint *endpoint,
                                        apr_pool_t *pool)
{
    const sz_catalog *catalog = endpoint->service.catalog;
    apr_array_header_t *found = apr_array_make(pool, 4, sizeof(sz_mismatch));

    for (apr_size_t id = 0; id < catalog->count; id++) {
        for (mismatch_kind kind = 0; kind < KIND_COUNT; kind++) {
            apr_uint32_t count =
                apr_atomic_read32(&tallies[endpoint->id][id].counts[kind]);

            if (count) {
                APR_ARRAY_PUSH(found, sz_mismatch) =
                    describe(kind, &catalog->tools[id], count, pool);
            }
        }
    }
    return found;
}
