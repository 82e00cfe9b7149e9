#include "store/counters.h"

#include <stdatomic.h>

#include "httpd/shared.h"

#define MISMATCH "sezzlee_visibility_mismatch_total"
#define MISMATCH_HELP "Calls whose outcome was not what had been listed."
#define EXCHANGES "sezzlee_token_exchanges_total"
#define EXCHANGES_HELP "Requests for a token, under SezzleeTokenExchange."

const sz_counter_name sz_counter_names[SZ_COUNTER_COUNT] = {
    [SZ_COUNT_MISMATCH_BY_HTTPD] = {MISMATCH, "by=\"httpd\"", MISMATCH_HELP},
    [SZ_COUNT_MISMATCH_BY_BACKEND] = {MISMATCH, "by=\"backend\"",
                                      MISMATCH_HELP},
    [SZ_COUNT_AUDIT_FAILURES] = {"sezzlee_audit_failures_total", NULL,
                                 "Audit records that could not be written."},
    [SZ_COUNT_EXCHANGES_OK] = {EXCHANGES, "result=\"ok\"", EXCHANGES_HELP},
    [SZ_COUNT_EXCHANGES_REFUSED] = {EXCHANGES, "result=\"refused\"",
                                    EXCHANGES_HELP},
    [SZ_COUNT_EXCHANGES_FAILED] = {EXCHANGES, "result=\"failed\"",
                                   EXCHANGES_HELP},
};

/* By endpoint id. */
static _Atomic apr_uint64_t (*counts)[SZ_COUNTER_COUNT];

void sz_counter_add(const sz_endpoint *endpoint, sz_counter counter)
{
    counts[endpoint->id][counter]++;
}

apr_uint64_t sz_counter_read(const sz_endpoint *endpoint, sz_counter counter)
{
    return counts[endpoint->id][counter];
}

static int make_counts(apr_pool_t *pconf, apr_pool_t *plog, apr_pool_t *ptemp,
                       server_rec *server)
{
    apr_size_t size = sz_config_endpoints()->nelts * sizeof(*counts);

    (void)plog;
    (void)ptemp;
    (void)server;
    counts = size ? sz_shared_map(size, pconf) : NULL;
    return counts || !size ? OK : HTTP_INTERNAL_SERVER_ERROR;
}

void sz_counters_register_hooks(void)
{
    ap_hook_post_config(make_counts, NULL, NULL, APR_HOOK_MIDDLE);
}
