/* The caller of an endpoint or a status page, as a call presents them. */
#ifndef SZ_CALLER_H
#define SZ_CALLER_H

#include "httpd.h"

#include "compose/compose.h"

void sz_caller_register_hooks(void);

/* The caller's headers as they arrived, before any module changed them, and
 * the values of filled arguments. Lives in r->pool; one per request. Never NULL
 * for a client's POST, or for a request that named one of this module's
 * locations. */
const sz_caller *sz_caller_of(request_rec *r);

#endif
