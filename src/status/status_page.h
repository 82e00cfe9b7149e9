/* The status page: plain HTML with no script. Safe from any thread. */
#ifndef SZ_STATUS_PAGE_H
#define SZ_STATUS_PAGE_H

#include "status/status_html.h"

/* `endpoints` is of sz_endpoint *. Returns OK or an HTTP status. */
int sz_status_send_page(request_rec *r, const apr_array_header_t *endpoints,
                        apr_table_t *query);

#endif
