/* Single modules' request hooks. Safe from any thread. */
#ifndef SZ_HOOK_H
#define SZ_HOOK_H

#include <stdbool.h>

#include "httpd.h"
#include "http_config.h"

typedef int sz_request_hook(request_rec *r);

/* What `module_name` ("mod_alias.c") has registered in `hooks`, the result of
 * an ap_hook_get_*() for a hook that takes a request; else NULL. */
sz_request_hook *sz_hook_of(const apr_array_header_t *hooks,
                            const char *module_name);

/* Whether both modules have a hook there, and that of `one` runs first. */
bool sz_hook_precedes(const apr_array_header_t *hooks, const char *one,
                      const char *other);

/* Keep `r` from mod_authn_socache, whose entries also serve other routes, even
 * those with another user file. */
void sz_avoid_login_cache(request_rec *r);

/* Log levels under which only an emergency is written. */
const struct ap_logconf *sz_silent_log(void);

#endif
