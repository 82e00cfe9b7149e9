/* Counts and latency by tool and outcome, shared by all children and counted
 * from the last restart. Safe from any thread, with no lock. */
#ifndef SZ_METRICS_H
#define SZ_METRICS_H

#include "httpd/config.h"
#include "mcp/meta_tools.h"

#define SZ_LATENCY_BOUND_COUNT 12

/* The upper bounds of the latency buckets. One more bucket takes the rest. */
extern const apr_interval_time_t sz_latency_bounds[SZ_LATENCY_BOUND_COUNT];

/* The calls of one tool that ended one way. */
typedef struct {
    sz_meta_tool meta_tool;
    const sz_tool *tool; /* the operation that was invoked, else NULL */
    sz_outcome outcome;
    apr_uint64_t calls;
    apr_uint64_t microseconds;
    apr_uint64_t buckets[SZ_LATENCY_BOUND_COUNT + 1]; /* not cumulative */
} sz_series;

void sz_metrics_register_hooks(void);

/* `tool` is the operation that was invoked, else NULL. */
void sz_metrics_record(const sz_endpoint *endpoint, sz_meta_tool meta_tool,
                       const sz_tool *tool, sz_outcome outcome,
                       apr_interval_time_t elapsed);

/* Every sz_series with a call in it: the meta-tools', then the operations' by
 * name. */
apr_array_header_t *sz_metrics_read(const sz_endpoint *endpoint,
                                    apr_pool_t *pool);

apr_time_t sz_metrics_start_time(void);

#endif
