/* The probe tier: a request that goes through httpd's real phases and is cut
 * before any handler. Safe from any thread. */
#ifndef SZ_PROBE_H
#define SZ_PROBE_H

#include "visibility/decide/decision.h"
#include "visibility/gate_cache.h"

void sz_probe_register_hooks(void);

/* In pre_config: keep probes from the providers that change state. It does
 * nothing unless the configuration asks for probes. */
void sz_probe_shield_providers(apr_pool_t *pconf);

/* In post_config: make what the children share. Returns false, having logged
 * why, on failure. */
bool sz_probe_prepare(apr_pool_t *pconf);

/* `outcomes` are those of the tool's gate. */
sz_verdict sz_probe(sz_viewer *viewer, const sz_gate_cache *gate_cache,
                    const sz_tool *tool, sz_outcomes outcomes);

#endif
