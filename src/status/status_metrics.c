#include "status/status_metrics.h"

#include "http_protocol.h"

#include "store/counters.h"
#include "store/metrics.h"
#include "store/store.h"

#define DURATION "sezzlee_call_duration_seconds"
#define OTHER_OPERATIONS "(other)" /* no tool has such a name */
#define COUNT_FORMAT " %" APR_UINT64_T_FMT "\n"

typedef struct {
    const char *labels;
    const sz_series *series;
} labelled;

static void describe(request_rec *r, const char *name, const char *type,
                     const char *help)
{
    ap_rprintf(r, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static const char *endpoint_label(request_rec *r, const sz_endpoint *endpoint)
{
    /* The format has no escapes for most bytes, so the path is a URL's. */
    return apr_pstrcat(r->pool, "endpoint=\"",
                       *endpoint->path ? ap_escape_uri(r->pool, endpoint->path)
                                       : "/",
                       "\"", NULL);
}

static void add_series(apr_array_header_t *all, const char *endpoint,
                       const char *operation, const sz_series *series)
{
    APR_ARRAY_PUSH(all, labelled) = (labelled){
        apr_psprintf(all->pool,
                     "%s,tool=\"%s\",operation=\"%s\",outcome=\"%s\"", endpoint,
                     sz_meta_tools[series->meta_tool]->name, operation,
                     sz_outcome_name(series->outcome)),
        series};
}

static void add_endpoint(apr_array_header_t *all, request_rec *r,
                         const sz_endpoint *endpoint)
{
    const char *label = endpoint_label(r, endpoint);
    const apr_array_header_t *read = sz_metrics_read(endpoint, r->pool);
    sz_series *others =
        apr_pcalloc(r->pool, SZ_OUTCOME_COUNT * sizeof(*others));

    for (int i = 0; i < read->nelts; i++) {
        const sz_series *series = &APR_ARRAY_IDX(read, i, sz_series);

        if (series->has_label) {
            add_series(all, label, series->tool ? series->tool->name : "",
                       series);
        }
        else {
            sz_series_add(&others[series->outcome], series);
        }
    }
    for (sz_outcome outcome = 0; outcome < SZ_OUTCOME_COUNT; outcome++) {
        if (others[outcome].calls) {
            others[outcome].meta_tool = SZ_INVOKE_TOOL;
            others[outcome].outcome = outcome;
            add_series(all, label, OTHER_OPERATIONS, &others[outcome]);
        }
    }
}

/* One reading serves both families, so that they agree. */
static apr_array_header_t *read_all(request_rec *r,
                                    const apr_array_header_t *endpoints)
{
    apr_array_header_t *all = apr_array_make(r->pool, 16, sizeof(labelled));

    for (int i = 0; i < endpoints->nelts; i++) {
        add_endpoint(all, r, APR_ARRAY_IDX(endpoints, i, sz_endpoint *));
    }
    return all;
}

static void write_histogram(request_rec *r, const labelled *entry)
{
    const sz_series *series = entry->series;
    apr_uint64_t below = 0;

    for (int i = 0; i < SZ_LATENCY_BOUND_COUNT; i++) {
        below += series->buckets[i];
        ap_rprintf(r, DURATION "_bucket{%s,le=\"%.4f\"}" COUNT_FORMAT,
                   entry->labels,
                   (double)sz_latency_bounds[i] / APR_USEC_PER_SEC, below);
    }
    ap_rprintf(r, DURATION "_bucket{%s,le=\"+Inf\"}" COUNT_FORMAT,
               entry->labels, series->calls);
    ap_rprintf(r, DURATION "_sum{%s} %.6f\n", entry->labels,
               (double)series->microseconds / APR_USEC_PER_SEC);
    ap_rprintf(r, DURATION "_count{%s}" COUNT_FORMAT, entry->labels,
               series->calls);
}

static void write_calls(request_rec *r, const apr_array_header_t *endpoints)
{
    const apr_array_header_t *all = read_all(r, endpoints);
    const labelled *entries = (const labelled *)all->elts;

    describe(r, "sezzlee_calls_total", "counter",
             "Tool calls since the last restart.");
    for (int i = 0; i < all->nelts; i++) {
        ap_rprintf(r, "sezzlee_calls_total{%s}" COUNT_FORMAT, entries[i].labels,
                   entries[i].series->calls);
    }
    describe(r, DURATION, "histogram", "The time taken to answer a tool call.");
    for (int i = 0; i < all->nelts; i++) {
        write_histogram(r, &entries[i]);
    }
}

static apr_size_t count_tools(const sz_endpoint *endpoint)
{
    return endpoint->service.catalog->count;
}

static apr_size_t count_warnings(const sz_endpoint *endpoint)
{
    return endpoint->service.catalog->warnings.count;
}

static apr_size_t count_if_up(const sz_endpoint *endpoint)
{
    return endpoint->fault == NULL;
}

static void write_gauge(request_rec *r, const apr_array_header_t *endpoints,
                        const char *name, const char *help,
                        apr_size_t (*count)(const sz_endpoint *))
{
    describe(r, name, "gauge", help);
    for (int i = 0; i < endpoints->nelts; i++) {
        const sz_endpoint *endpoint =
            APR_ARRAY_IDX(endpoints, i, sz_endpoint *);

        ap_rprintf(r, "%s{%s}" COUNT_FORMAT, name, endpoint_label(r, endpoint),
                   (apr_uint64_t)count(endpoint));
    }
}

static void write_counters(request_rec *r, const apr_array_header_t *endpoints)
{
    for (sz_counter counter = 0; counter < SZ_COUNTER_COUNT; counter++) {
        const sz_counter_name *name = &sz_counter_names[counter];

        if (!counter || strcmp(name->metric, name[-1].metric) != 0) {
            describe(r, name->metric, "counter", name->help);
        }
        for (int i = 0; i < endpoints->nelts; i++) {
            const sz_endpoint *endpoint =
                APR_ARRAY_IDX(endpoints, i, sz_endpoint *);

            ap_rprintf(r, "%s{%s%s%s}" COUNT_FORMAT, name->metric,
                       endpoint_label(r, endpoint), name->label ? "," : "",
                       name->label ? name->label : "",
                       sz_counter_read(endpoint, counter));
        }
    }
}

void sz_status_send_metrics(request_rec *r, const apr_array_header_t *endpoints)
{
    ap_set_content_type(r, "text/plain; version=0.0.4; charset=utf-8");
    write_gauge(r, endpoints, "sezzlee_endpoint_up",
                "Whether the last restart could read the endpoint's documents.",
                count_if_up);
    write_gauge(r, endpoints, "sezzlee_catalog_tools",
                "Operations in the catalog.", count_tools);
    write_gauge(r, endpoints, "sezzlee_catalog_warnings",
                "Warnings from reading the catalog.", count_warnings);

    sz_store_health health = sz_store_check(r);
    if (health != SZ_STORE_UNWATCHED) {
        describe(r, "sezzlee_redis_up", "gauge", "Whether Redis answers.");
        ap_rprintf(r, "sezzlee_redis_up %d\n", health == SZ_STORE_UP);
    }
    write_counters(r, endpoints);
    write_calls(r, endpoints);
}
