/* The module's slot in a request. Most requests never get one, and every hook
 * leaves those after a few instructions. */
#ifndef SZ_ARRIVAL_H
#define SZ_ARRIVAL_H

#include "compose/compose.h"
#include "httpd/config.h"
#include "httpd/directive.h"

typedef struct sz_login sz_login;

typedef struct {
    const sz_location *location;
    const apr_table_t *received; /* the headers, before any module's edits */
    sz_caller caller;            /* filled at first need */
    sz_login *login;             /* NULL unless httpd has authenticated */

    apr_time_t due;       /* the deadline; 0 until it is set */
    apr_time_t looked_at; /* when the client was last seen to wait */
    bool has_gone;
} sz_arrival;

/* The request as it was read, before any redirect or subrequest. */
static inline request_rec *sz_initial_request(const request_rec *r)
{
    while (r->prev || r->main) {
        r = r->prev ? r->prev : r->main;
    }
    return (request_rec *)r;
}

/* The last internal redirect of `r`, or itself. */
static inline request_rec *sz_final_request(const request_rec *r)
{
    while (r->next) {
        r = r->next;
    }
    return (request_rec *)r;
}

static inline bool sz_is_proxied(const request_rec *r)
{
    return r->proxyreq || (r->handler && sz_starts_with(r->handler, "proxy:"));
}

static inline sz_arrival *sz_arrival_of(const request_rec *r)
{
    return ap_get_module_config(r->request_config, &sezzlee_module);
}

static inline sz_arrival *sz_arrival_open(request_rec *r)
{
    sz_arrival *arrival = sz_arrival_of(r);

    if (!arrival) {
        arrival = apr_pcalloc(r->pool, sizeof(*arrival));
        ap_set_module_config(r->request_config, &sezzlee_module, arrival);
    }
    return arrival;
}

#endif
