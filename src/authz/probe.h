/* The probe tier: a request that goes through httpd's real phases and is cut
 * before any handler. Safe from any thread. */
#ifndef SZ_AUTHZ_PROBE_H
#define SZ_AUTHZ_PROBE_H

#include "authz/decide.h"
#include "authz/watch.h"

void sz_probe_register_hooks(void);

/* In pre_config: keep probes from the providers that change state. */
void sz_probe_shield_providers(apr_pool_t *pconf);

/* In post_config: make what the children share. Returns 0, having logged why,
 * on failure. */
int sz_probe_prepare(apr_pool_t *pconf);

/* The probes of one request. Starts all zero. */
typedef struct {
    apr_time_t started_at;
    int has_stopped;
} sz_probing;

/* `prospects` are those of the tool's gate. */
sz_verdict sz_probe(sz_probing *probing, sz_viewer *viewer,
                    const sz_watch *watch, const sz_tool *tool,
                    sz_prospects prospects);

#endif
