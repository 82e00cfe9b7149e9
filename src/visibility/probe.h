/* The probe tier: a request that goes through httpd's real phases and is cut
 * before any handler. Safe from any thread. */
#ifndef SZ_PROBE_H
#define SZ_PROBE_H

#include "visibility/decide/decide.h"
#include "visibility/gate_cache.h"

void sz_probe_register_hooks(void);

/* In pre_config: keep probes from the providers that change state. */
void sz_probe_shield_providers(apr_pool_t *pconf);

/* In post_config: make what the children share. Returns false, having logged
 * why, on failure. */
bool sz_probe_prepare(apr_pool_t *pconf);

/* The probes of one request. Starts all zero. */
typedef struct {
    apr_time_t started_at;
    bool has_stopped;
} sz_probing;

/* `possibilities` are those of the tool's gate. */
sz_verdict sz_probe(sz_probing *probing, sz_viewer *viewer,
                    const sz_gate_cache *gate_cache, const sz_tool *tool,
                    sz_possibilities possibilities);

#endif
