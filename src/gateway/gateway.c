#include "gateway/gateway.h"

#include "gateway/audit.h"
#include "gateway/confirm.h"
#include "gateway/credential.h"
#include "gateway/settings.h"
#include "gateway/trace.h"
#include "httpd/fault.h"

bool sz_gateway_admit(request_rec *r, const sz_endpoint *endpoint,
                      sz_call *call, sz_answer *answer, apr_pool_t *pool)
{
    /* First, since the trace context differs between a question and its yes. */
    if (!sz_confirm(r, endpoint, call, answer, pool)) {
        return false;
    }
    sz_trace_pass_on(call, pool);
    sz_credential_attach(&call->request, r, endpoint, call->tool->api->name,
                         pool);
    return true;
}

void sz_gateway_record(request_rec *r, const sz_endpoint *endpoint,
                       const sz_call_record *record)
{
    apr_table_setn(r->notes, SZ_OUTCOME_NOTE, sz_outcome_name(record->outcome));
    if (endpoint->gateway && endpoint->gateway->audit) {
        sz_audit_record(r, endpoint, record);
    }
}

static int check_endpoints(apr_pool_t *pconf, apr_pool_t *plog,
                           apr_pool_t *ptemp, server_rec *server)
{
    const apr_array_header_t *endpoints = sz_config_endpoints();

    (void)plog;
    (void)ptemp;
    (void)server;
    for (int i = 0; i < endpoints->nelts; i++) {
        sz_endpoint *endpoint = APR_ARRAY_IDX(endpoints, i, sz_endpoint *);

        if (!endpoint->gateway || endpoint->fault) {
            continue;
        }

        const char *error = sz_credential_check(endpoint, pconf);
        if (!error) {
            error = sz_confirm_prepare(endpoint, pconf);
        }
        if (error && sz_startup_fail(endpoint, error)) {
            return HTTP_INTERNAL_SERVER_ERROR;
        }
    }
    return OK;
}

void sz_gateway_register_hooks(void)
{
    ap_hook_check_config(check_endpoints, NULL, NULL, APR_HOOK_MIDDLE);
    sz_audit_register_hooks();
    sz_credential_register_hooks();
}
