/* Keeps this module's locations from a catch-all ProxyPass or rewrite, and
 * refuses what must be refused before authentication. */
#ifndef SZ_SERVER_ROUTE_H
#define SZ_SERVER_ROUTE_H

#include "server/config.h"

void sz_route_register_hooks(void);

/* For a handler hook: the location that `r` was routed to, if the handler
 * called `name` is to serve it. */
const sz_location *sz_route_location(const request_rec *r, const char *name);

#endif
