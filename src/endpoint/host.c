#include "endpoint/host.h"

#include "visibility/visibility.h"
#include "dispatch/caller.h"
#include "gateway/credential.h"
#include "gateway/gateway.h"
#include "store/metrics.h"
#include "store/rate_limit.h"
#include "store/stored_results.h"
#include "store/store.h"
#include "endpoint/script_directives.h"
#include "endpoint/script_process.h"
#include "dispatch/deadline.h"
#include "visibility/drift.h"

typedef struct {
    request_rec *r;
    const sz_endpoint *endpoint;
} context;

static void view_all(void *baton, sz_view *view)
{
    const context *at = baton;

    sz_visibility_view(at->r, at->endpoint, view);
}

static sz_verdict decide_one(void *baton, const sz_tool *tool)
{
    const context *at = baton;

    return sz_visibility_of(at->r, at->endpoint, tool);
}

static sz_verdict probe_one(void *baton, const sz_tool *tool)
{
    const context *at = baton;

    return sz_visibility_probe(at->r, at->endpoint, tool);
}

static const sz_stored *fetch_result(void *baton, sz_str handle,
                                     apr_pool_t *pool)
{
    const context *at = baton;

    return sz_stored_results_fetch(at->r, at->endpoint, handle, pool);
}

static const char *keep_result(void *baton, const sz_stored *stored)
{
    const context *at = baton;

    return sz_stored_results_keep(at->r, at->endpoint, stored);
}

static bool allows_more(void *baton)
{
    const context *at = baton;

    return sz_deadline_allows_more(at->r);
}

static int charge_call(void *baton)
{
    const context *at = baton;

    return sz_rate_limit_charge(at->r, at->endpoint);
}

static void record_call(void *baton, const sz_call_record *record)
{
    const context *at = baton;

    sz_metrics_record(at->endpoint, record);
    sz_gateway_record(at->r, at->endpoint, record);
    /* A missing account is a 403 that no rule of the route gave. */
    if (record->call->response && !record->is_late
        && record->outcome != SZ_ACCOUNT_NOT_LINKED) {
        sz_drift_note(at->r, at->endpoint, record->call->tool,
                      record->call->response);
    }
}

static bool admit_call(void *baton, sz_call *call, sz_answer *answer,
                       apr_pool_t *pool)
{
    const context *at = baton;

    return sz_gateway_admit(at->r, at->endpoint, call, answer, pool);
}

static bool review_call(void *baton, sz_call *call, sz_answer *answer,
                        apr_pool_t *pool)
{
    (void)baton;
    return sz_credential_review(call, answer, pool);
}

static sz_lister make_lister(request_rec *r, const sz_endpoint *endpoint)
{
    context *at = apr_palloc(r->pool, sizeof(*at));

    *at = (context){r, endpoint};
    return (sz_lister){
        .baton = at,
        .view = view_all,
        .verdict = decide_one,
        .probe = probe_one,
        .probes_per_search = endpoint->probes ? endpoint->probe_top_k : 0,
        .fetch = sz_store_is_available() ? fetch_result : NULL,
    };
}

sz_host sz_host_make(request_rec *r, const sz_endpoint *endpoint,
                     sz_sender *sender)
{
    sz_lister lister = make_lister(r, endpoint);

    return (sz_host){
        .lister = lister,
        .invoker = {.baton = sender,
                    .caller = sz_caller_of(r),
                    .send = sz_sender_send,
                    .check_baton = lister.baton,
                    .admit = admit_call,
                    .review = review_call,
                    .limits = {.budget = endpoint->service.budget,
                               .last_resort = endpoint->service.last_resort,
                               .redactions = endpoint->redactions,
                               .keep = lister.fetch ? keep_result : NULL,
                               .baton = lister.baton}},
        .runner = sz_script_process_link(r, sz_script_runner()),
        .baton = lister.baton,
        .allows_more = allows_more,
        .charge = charge_call,
        .record = record_call,
    };
}
