/* The calls since the last restart: one sortable row for each tool. */
#include "status/status_views.h"
#include "store/metrics.h"

typedef struct {
    const char *name;
    bool is_operation; /* else it is a meta-tool */
    sz_series all;
    apr_uint64_t by_outcome[SZ_OUTCOME_COUNT];
    double rank; /* its value in the column that sorts */
} tool_calls;

static double calls_of(const tool_calls *row)
{
    return (double)row->all.calls;
}

static double failures_of(const tool_calls *row)
{
    return (double)(row->all.calls - row->by_outcome[SZ_OK]);
}

static double failure_rate_of(const tool_calls *row)
{
    return failures_of(row) / calls_of(row);
}

static double mean_of(const tool_calls *row)
{
    return (double)row->all.microseconds / calls_of(row);
}

static double longest_of(const tool_calls *row)
{
    return (double)row->all.longest;
}

static const char *as_count(const sz_page *page, double count)
{
    return sz_page_number(page, (apr_uint64_t)count);
}

static const char *as_share(const sz_page *page, double share)
{
    return share > 0 && share < 0.001
               ? "< 0.1%"
               : apr_psprintf(page->pool, "%.1f%%", share * 100);
}

static const char *as_time(const sz_page *page, double microseconds)
{
    if (microseconds < 1e3) {
        return apr_psprintf(page->pool, "%.0f \u00b5s", microseconds);
    }
    return microseconds < 1e6
               ? apr_psprintf(page->pool, "%.1f ms", microseconds / 1e3)
               : apr_psprintf(page->pool, "%.1f s", microseconds / 1e6);
}

static const struct {
    const char *key; /* the value of "sort" */
    const char *label;
    double (*value_of)(const tool_calls *row);
    const char *(*format)(const sz_page *page, double value);
} columns[] = {
    {"calls", "Calls", calls_of, as_count},
    {"failed", "Failed", failures_of, as_count},
    {"rate", "Failure rate", failure_rate_of, as_share},
    {"mean", "Mean", mean_of, as_time},
    {"longest", "Longest", longest_of, as_time},
};

/* Of tool_calls *. */
static apr_array_header_t *read_rows(const sz_page *page)
{
    const apr_array_header_t *all = sz_metrics_read(page->endpoint, page->pool);
    apr_array_header_t *rows = apr_array_make(page->pool, 16, sizeof(void *));
    apr_hash_t *by_name[] = {apr_hash_make(page->pool),
                             apr_hash_make(page->pool)};

    for (int i = 0; i < all->nelts; i++) {
        const sz_series *series = &APR_ARRAY_IDX(all, i, sz_series);
        bool is_operation = series->tool != NULL;
        const char *name = is_operation
                               ? series->tool->name
                               : sz_meta_tools[series->meta_tool]->name;
        tool_calls *row =
            apr_hash_get(by_name[is_operation], name, APR_HASH_KEY_STRING);

        if (!row) {
            row = apr_palloc(page->pool, sizeof(*row));
            *row = (tool_calls){.name = name, .is_operation = is_operation};
            apr_hash_set(by_name[is_operation], name, APR_HASH_KEY_STRING, row);
            APR_ARRAY_PUSH(rows, tool_calls *) = row;
        }
        sz_series_add(&row->all, series);
        row->by_outcome[series->outcome] += series->calls;
    }
    return rows;
}

static int highest_first(const void *a, const void *b)
{
    const tool_calls *one = *(tool_calls *const *)a;
    const tool_calls *other = *(tool_calls *const *)b;

    if (one->rank != other->rank) {
        return one->rank > other->rank ? -1 : 1;
    }
    return strcmp(one->name, other->name);
}

/* A key that names no column sorts by name. */
static void sort_rows(apr_array_header_t *rows, const char *key)
{
    tool_calls **row = (tool_calls **)rows->elts;

    for (apr_size_t column = 0; column < SZ_COUNT_OF(columns); column++) {
        if (strcmp(columns[column].key, key) == 0) {
            for (int i = 0; i < rows->nelts; i++) {
                row[i]->rank = columns[column].value_of(row[i]);
            }
        }
    }
    qsort((void *)row, (apr_size_t)rows->nelts, sizeof(void *), highest_first);
}

static void put_heading(const sz_page *page, const char *label, const char *key,
                        const char *sorting_key)
{
    sz_page_put(page, "<th>");
    sz_page_put_choice(page, label, sz_page_link(page, "sort", key, NULL),
                       strcmp(key, sorting_key) == 0);
}

static void put_row(const sz_page *page, const tool_calls *row)
{
    sz_page_put(page, "<tr><td class=name>");
    if (row->is_operation) {
        sz_page_put_tool(page, row->name);
    }
    else {
        sz_page_put(page, "<code>%s</code>", row->name);
    }
    for (sz_outcome outcome = SZ_OK + 1; outcome < SZ_OUTCOME_COUNT;
         outcome++) {
        if (row->by_outcome[outcome]) {
            sz_page_put(page, " <span class=\"badge deny\">%s %s</span>",
                        sz_page_number(page, row->by_outcome[outcome]),
                        sz_outcome_name(outcome));
        }
    }
    for (apr_size_t i = 0; i < SZ_COUNT_OF(columns); i++) {
        sz_page_put(page, "<td data-label=\"%s\">%s", columns[i].label,
                    columns[i].format(page, columns[i].value_of(row)));
    }
}

static void put_table(const sz_page *page, apr_array_header_t *rows)
{
    const char *asked = sz_page_parameter(page, "sort");
    const char *key = *asked ? asked : "rate";
    sz_slice slice = sz_page_slice(page, "calls", rows->nelts);

    sort_rows(rows, key);
    sz_page_put(page, "<table class=\"cards figures\"><tr>");
    put_heading(page, "Tool", "name", key);
    for (apr_size_t i = 0; i < SZ_COUNT_OF(columns); i++) {
        put_heading(page, columns[i].label, columns[i].key, key);
    }
    for (int i = slice.first; i < slice.end; i++) {
        put_row(page, APR_ARRAY_IDX(rows, i, tool_calls *));
    }
    sz_page_put(page, "</table>");
    sz_page_put_pager(page, &slice);
}

void sz_status_put_calls(const sz_page *page)
{
    apr_array_header_t *rows = read_rows(page);

    sz_page_put(page,
                "<section id=calls><h2>Calls</h2><small>%s since the restart "
                "at %s</small>",
                rows->nelts ? "By all callers, in all children," : "None",
                ap_ht_time(page->pool, sz_metrics_start_time(),
                           "%Y-%m-%d %H:%M:%S UTC", 1));
    if (rows->nelts) {
        put_table(page, rows);
    }
    sz_page_put(page, "</section>");
}
