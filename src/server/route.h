/* Takes requests for this module's locations to their handlers, past a
 * catch-all ProxyPass or rewrite, and refuses what must be refused before
 * authentication. */
#ifndef SZ_SERVER_ROUTE_H
#define SZ_SERVER_ROUTE_H

void sz_route_register_hooks(void);

#endif
