#include "store/metrics.h"

#include <stdatomic.h>

#include "httpd/shared.h"

const apr_interval_time_t sz_latency_bounds[SZ_LATENCY_BOUND_COUNT] = {
    100,    500,    1000,   5000,    10000,   25000,
    100000, 250000, 500000, 1000000, 5000000, 30000000,
};

typedef _Atomic apr_uint64_t counter;

typedef struct {
    _Atomic bool is_in_use;
    _Atomic bool has_label;
    counter microseconds;
    counter longest;
    counter buckets[SZ_LATENCY_BOUND_COUNT + 1];
} cell;

/* A row for each meta-tool, then one for each operation. Most cells are never
 * used, and their pages cost nothing while nobody even reads them: `outcomes`
 * has a bit for each cell in use, and cells are grouped by outcome. */
typedef struct {
    apr_size_t rows;
    counter *labelled; /* failures, then successes */
    counter *outcomes;
    cell *cells;
} table;

_Static_assert(SZ_OUTCOME_COUNT <= 64, "one bit for each outcome");

static table *tables; /* by endpoint id */
static apr_time_t start_time;

static cell *cell_at(const table *counts, apr_size_t row, sz_outcome outcome)
{
    return &counts->cells[outcome * counts->rows + row];
}

static void raise_to(counter *most, apr_uint64_t value)
{
    apr_uint64_t seen = *most;

    while (value > seen && !atomic_compare_exchange_weak(most, &seen, value)) {
    }
}

static bool take_label(const table *counts, sz_outcome outcome)
{
    return outcome == SZ_OK ? counts->labelled[1]++ < SZ_MAX_LABELLED_SUCCESSES
                            : counts->labelled[0]++ < SZ_MAX_LABELLED_FAILURES;
}

void sz_metrics_record(const sz_endpoint *endpoint,
                       const sz_call_record *record)
{
    const sz_tool *tool = record->call->tool;
    sz_outcome outcome = record->outcome;
    /* The clock may have been set back. */
    apr_uint64_t took = record->elapsed > 0 ? (apr_uint64_t)record->elapsed : 0;
    const table *counts = &tables[endpoint->id];
    apr_size_t row = tool ? SZ_META_TOOL_COUNT + tool->id : record->meta_tool;
    cell *counted = cell_at(counts, row, outcome);
    apr_uint64_t bit = (apr_uint64_t)1 << outcome;
    int bucket = 0;

    while (bucket < SZ_LATENCY_BOUND_COUNT
           && record->elapsed > sz_latency_bounds[bucket]) {
        bucket++;
    }
    counted->buckets[bucket]++;
    counted->microseconds += took;
    raise_to(&counted->longest, took);
    /* A series is read only once its label is settled, and never changes it. */
    if (!(counts->outcomes[row] & bit)
        && !atomic_exchange(&counted->is_in_use, true)) {
        counted->has_label = !tool || take_label(counts, outcome);
        counts->outcomes[row] |= bit;
    }
}

static sz_series read_series(const sz_endpoint *endpoint, apr_size_t row,
                             sz_outcome outcome)
{
    const cell *counted = cell_at(&tables[endpoint->id], row, outcome);
    bool is_meta_tool = row < SZ_META_TOOL_COUNT;
    sz_series series = {
        .meta_tool = is_meta_tool ? (sz_meta_tool)row : SZ_INVOKE_TOOL,
        .tool =
            is_meta_tool
                ? NULL
                : &endpoint->service.catalog->tools[row - SZ_META_TOOL_COUNT],
        .outcome = outcome,
        .has_label = counted->has_label,
        .microseconds = counted->microseconds,
        .longest = counted->longest,
    };

    for (int i = 0; i <= SZ_LATENCY_BOUND_COUNT; i++) {
        series.buckets[i] = counted->buckets[i];
        series.calls += series.buckets[i];
    }
    return series;
}

apr_array_header_t *sz_metrics_read(const sz_endpoint *endpoint,
                                    apr_pool_t *pool)
{
    const table *counts = &tables[endpoint->id];
    apr_array_header_t *all = apr_array_make(pool, 16, sizeof(sz_series));

    for (apr_size_t row = 0; row < counts->rows; row++) {
        apr_uint64_t bits = counts->outcomes[row];

        for (sz_outcome outcome = 0; bits; outcome++, bits >>= 1) {
            if (bits & 1) {
                APR_ARRAY_PUSH(all, sz_series) =
                    read_series(endpoint, row, outcome);
            }
        }
    }
    return all;
}

void sz_series_add(sz_series *sum, const sz_series *more)
{
    sum->calls += more->calls;
    sum->microseconds += more->microseconds;
    if (more->longest > sum->longest) {
        sum->longest = more->longest;
    }
    for (int i = 0; i <= SZ_LATENCY_BOUND_COUNT; i++) {
        sum->buckets[i] += more->buckets[i];
    }
}

apr_time_t sz_metrics_start_time(void)
{
    return start_time;
}

static int make_tables(apr_pool_t *pconf, apr_pool_t *plog, apr_pool_t *ptemp,
                       server_rec *server)
{
    const apr_array_header_t *endpoints = sz_config_endpoints();

    (void)plog;
    (void)ptemp;
    (void)server;
    start_time = apr_time_now();
    tables = apr_palloc(pconf, endpoints->nelts * sizeof(*tables));
    for (int id = 0; id < endpoints->nelts; id++) {
        const sz_endpoint *endpoint =
            APR_ARRAY_IDX(endpoints, id, sz_endpoint *);
        apr_size_t rows = SZ_META_TOOL_COUNT + endpoint->service.catalog->count;
        counter *memory =
            sz_shared_map((2 + rows) * sizeof(counter)
                              + rows * SZ_OUTCOME_COUNT * sizeof(cell),
                          pconf);

        if (!memory) {
            return HTTP_INTERNAL_SERVER_ERROR;
        }
        tables[id] = (table){.rows = rows,
                             .labelled = memory,
                             .outcomes = memory + 2,
                             .cells = (cell *)(memory + 2 + rows)};
    }
    return OK;
}

void sz_metrics_register_hooks(void)
{
    ap_hook_post_config(make_tables, NULL, NULL, APR_HOOK_MIDDLE);
}
