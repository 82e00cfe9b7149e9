/* Starts the runner of a script, and watches it until it is reaped. Safe from
 * any thread; each link is for one thread at a time. */

#ifndef SZ_SCRIPT_PROCESS_H
#define SZ_SCRIPT_PROCESS_H

#include "httpd/config.h"
#include "script/link.h"

/* On this server, whichever children run them. */
#define SZ_MAX_SCRIPTS_AT_ONCE 16

void sz_script_process_register_hooks(void);

/* For the scripts of `r`, one after another. It lives in r->pool. */
sz_link sz_script_process_link(request_rec *r, const char *program);

#endif
