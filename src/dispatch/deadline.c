#include "dispatch/deadline.h"

#include <poll.h>

#include "apr_portable.h"
#include "http_core.h"

#include "httpd/arrival.h"

#define LOOK_INTERVAL apr_time_from_msec(10)

void sz_deadline_set(request_rec *r, apr_time_t due)
{
    sz_arrival_open(sz_initial_request(r))->due = due;
}

apr_time_t sz_deadline_of(const request_rec *r)
{
    const sz_arrival *arrival = sz_arrival_of(sz_initial_request(r));

    return arrival && arrival->due ? arrival->due
                                   : r->request_time + r->server->timeout;
}

apr_interval_time_t sz_deadline_left(const request_rec *r)
{
    apr_interval_time_t left = sz_deadline_of(r) - apr_time_now();

    return left > 0 ? left : 0;
}

bool sz_connection_is_closed(conn_rec *c)
{
    /* mod_http2 reads the socket itself, and aborts the stream's connection. */
    if (c->aborted || c->master) {
        return c->aborted;
    }

    /* Unlike a read, this sees the end behind bytes that are still unread, such
     * as the closing alert of TLS. */
    struct pollfd client = {.events = POLLRDHUP};

    apr_os_sock_get(&client.fd, ap_get_conn_socket(c));
    return poll(&client, 1, 0) > 0;
}

bool sz_client_has_gone(request_rec *r)
{
    sz_arrival *arrival = sz_arrival_open(sz_initial_request(r));
    apr_time_t now = apr_time_now();
    apr_time_t looked_at =
        arrival->looked_at ? arrival->looked_at : r->request_time;

    if (!arrival->has_gone && now - looked_at >= LOOK_INTERVAL) {
        arrival->looked_at = now;
        arrival->has_gone = sz_connection_is_closed(r->connection);
    }
    return arrival->has_gone;
}

bool sz_deadline_allows_more(request_rec *r)
{
    return sz_deadline_left(r) > 0 && !sz_client_has_gone(r);
}
