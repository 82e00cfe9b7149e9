/* Counts and latency by tool and outcome, shared by all children. */
#ifndef SZ_SERVER_METRICS_H
#define SZ_SERVER_METRICS_H

#include "server/config.h"

void sz_metrics_register_hooks(void);

/* `tool` is the operation that was invoked, else NULL. */
void sz_metrics_record(const sz_endpoint *endpoint, sz_meta_tool meta_tool,
                       const sz_tool *tool, sz_outcome outcome,
                       apr_interval_time_t elapsed);

#endif
