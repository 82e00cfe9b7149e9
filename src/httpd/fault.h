/* What becomes of an endpoint whose documents cannot be served as configured.
 * For check_config: one thread. */
#ifndef SZ_FAULT_H
#define SZ_FAULT_H

#include "httpd/config.h"

/* Whether a running server is reading its configuration again. */
bool sz_is_restart(void);

/* Returns true, having logged `error`, if httpd must not start. A running
 * server goes on after a restart, and that endpoint alone answers 503. */
bool sz_startup_fail(sz_endpoint *endpoint, const char *error);

#endif
