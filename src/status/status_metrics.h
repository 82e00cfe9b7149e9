/* The counters in Prometheus's text format. */
#ifndef SZ_STATUS_METRICS_H
#define SZ_STATUS_METRICS_H

#include "httpd.h"

/* `endpoints` is of sz_endpoint *. */
void sz_status_send_metrics(request_rec *r,
                            const apr_array_header_t *endpoints);

#endif
