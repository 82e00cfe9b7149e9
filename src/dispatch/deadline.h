/* The one deadline of a whole MCP request, and whether its client still waits.
 * A call's request has the deadline of the request that sent it. For the thread
 * that serves the request. */
#ifndef SZ_DEADLINE_H
#define SZ_DEADLINE_H

#include <stdbool.h>

#include "httpd.h"

void sz_deadline_set(request_rec *r, apr_time_t due);

/* A request that was given none, such as a status page's, has httpd's Timeout
 * from its arrival. */
apr_time_t sz_deadline_of(const request_rec *r);

/* 0 once the deadline has passed. */
apr_interval_time_t sz_deadline_left(const request_rec *r);

/* Cheap enough for a loop: it looks at the socket every 10 ms at most. */
bool sz_client_has_gone(request_rec *r);

/* Whether there is time left, and a client to wait for the outcome. */
bool sz_deadline_allows_more(request_rec *r);

/* Whether the client has closed `c`, or its stream of HTTP/2. Safe from any
 * thread while `c` is being served. */
bool sz_connection_is_closed(conn_rec *c);

#endif
