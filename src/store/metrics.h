/* Counts and latency by tool and outcome, shared by all children and counted
 * from the last restart. Safe from any thread, with no lock. */
#ifndef SZ_METRICS_H
#define SZ_METRICS_H

#include "httpd/config.h"
#include "mcp/meta_tools.h"

#define SZ_LATENCY_BOUND_COUNT 12

/* Of each endpoint's pairs of an operation and an outcome, so many have labels
 * of their own. The two counts are apart, so that refused callers cannot take
 * the labels of calls that work. */
#define SZ_MAX_LABELLED_SUCCESSES 256
#define SZ_MAX_LABELLED_FAILURES 128

/* The upper bounds of the latency buckets. One more bucket takes the rest. */
extern const apr_interval_time_t sz_latency_bounds[SZ_LATENCY_BOUND_COUNT];

/* The calls of one tool that ended one way. */
typedef struct {
    sz_meta_tool meta_tool;
    const sz_tool *tool; /* the operation that was invoked, else NULL */
    sz_outcome outcome;
    bool has_label; /* it came in time to be a metric of its own */
    apr_uint64_t calls;
    apr_uint64_t microseconds;
    apr_uint64_t longest;                             /* in microseconds */
    apr_uint64_t buckets[SZ_LATENCY_BOUND_COUNT + 1]; /* not cumulative */
} sz_series;

void sz_metrics_register_hooks(void);

void sz_metrics_record(const sz_endpoint *endpoint,
                       const sz_call_record *record);

/* Every sz_series with a call in it: the meta-tools', then the operations' by
 * name. */
apr_array_header_t *sz_metrics_read(const sz_endpoint *endpoint,
                                    apr_pool_t *pool);

/* Add the counts of `more`. */
void sz_series_add(sz_series *sum, const sz_series *more);

apr_time_t sz_metrics_start_time(void);

#endif
