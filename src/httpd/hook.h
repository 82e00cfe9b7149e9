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

/* Each hook costs every request of the site, so a feature registers its own
 * only once it is known to be used: in pre_config, or from its directive. httpd
 * sorts the hooks after that. Runs `register_hooks` once for each `pconf`. */
void sz_hooks_add(void (*register_hooks)(void), apr_pool_t *pconf);

#endif
