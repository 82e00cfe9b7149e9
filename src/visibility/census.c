#include "visibility/census.h"

#include "httpd/fault.h"
#include "httpd/log.h"
#include "visibility/decide/decide.h"
#include "visibility/gate_cache.h"

/* Of the virtual hosts that inherit an endpoint, it looks at this many. */
#define MAX_HOSTS_COUNTED 4

typedef struct {
    apr_size_t count;
    const char *reason; /* of the gate with the most tools */
} census;

static bool rests_on_htaccess(const sz_gate *gate)
{
    for (int i = 0; i < gate->branch_count + gate->odd_count; i++) {
        if (gate->branches[i]->ending == SZ_ENDS_UNREAD) {
            return true;
        }
    }
    return false;
}

static census count_on_host(const sz_gate_cache *gate_cache, apr_pool_t *pool)
{
    sz_gate_plan plan = gate_cache->plan;
    census found = {0};
    apr_size_t most = 0;

    /* The parent may be root. */
    plan.reads_htaccess = false;

    const sz_gates *gates = sz_gates_build(&plan, pool);
    sz_viewer *best = sz_viewer_make(NULL, gate_cache->endpoint,
                                     sz_premerge(gates, pool), pool);

    for (apr_size_t i = 0; i < gates->count; i++) {
        const sz_gate *gate = &gates->items[i];
        sz_decision decision = sz_decide(best, gate);

        if (rests_on_htaccess(gate)
            || sz_verdict_of(decision.outcomes) != SZ_UNKNOWN) {
            continue;
        }
        found.count += gate->tool_count;
        if (gate->tool_count > most) {
            most = gate->tool_count;
            found.reason =
                sz_doubt_text(sz_decision_reason(&decision, pool), pool);
        }
    }
    return found;
}

/* Of the host that does best, since an endpoint may be meant for only one. */
static census count_on_endpoint(const sz_endpoint *endpoint, apr_pool_t *pool)
{
    const apr_array_header_t *gate_caches = sz_gate_caches();
    census least = {0};
    int hosts = 0;

    /* Last first, which is where httpd keeps the first virtual host. */
    for (int i = gate_caches->nelts - 1; i >= 0 && hosts < MAX_HOSTS_COUNTED;
         i--) {
        const sz_gate_cache *gate_cache =
            APR_ARRAY_IDX(gate_caches, i, sz_gate_cache *);

        if (gate_cache->endpoint != endpoint) {
            continue;
        }

        census found = count_on_host(gate_cache, pool);

        if (!found.count) {
            return found;
        }
        if (!hosts || found.count < least.count) {
            least = found;
        }
        hosts++;
    }
    return least;
}

void sz_census_take(apr_pool_t *scratch_pool)
{
    const apr_array_header_t *endpoints = sz_config_endpoints();

    if (sz_is_restart()) {
        return;
    }
    for (int i = 0; i < endpoints->nelts; i++) {
        const sz_endpoint *endpoint =
            APR_ARRAY_IDX(endpoints, i, sz_endpoint *);
        apr_pool_t *pool;

        apr_pool_create(&pool, scratch_pool);

        census found = count_on_endpoint(endpoint, pool);

        if (found.count) {
            ap_log_error(
                APLOG_MARK, APLOG_NOTICE, 0, endpoint->server,
                SZ_LOGNO(0202) "%s: %" APR_SIZE_T_FMT " of %" APR_SIZE_T_FMT
                               " tools can never be decided, and stay "
                               "authUncertain for callers who are not "
                               "refused. The commonest cause: %s. "
                               "\"httpd -t -D DUMP_SEZZLEE\" lists them all",
                endpoint->path, found.count, endpoint->service.catalog->count,
                found.reason);
        }
        apr_pool_destroy(pool);
    }
}
