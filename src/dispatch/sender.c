#include "dispatch/sender.h"

#include "apr_atomic.h"

#include "dispatch/deadline.h"
#include "dispatch/dispatch.h"
#include "dispatch/loan.h"
#include "dispatch/watcher.h"
#include "httpd/log.h"

static void expire(void *baton)
{
    sz_sender *sender = baton;

    apr_atomic_set32(&sender->has_expired, 1);
    sz_loan_forgo(sender->r);
    sender->answer_late(sender->baton);
}

/* Without a thread to keep its deadline, a call is not sent. */
static const sz_response *refuse_call(request_rec *r, apr_status_t status)
{
    sz_response *response = apr_palloc(r->pool, sizeof(*response));

    ap_log_rerror(APLOG_MARK, APLOG_ERR, status, r,
                  SZ_LOGNO(0141) "cannot start the thread for deadlines");
    *response = (sz_response){.status = HTTP_SERVICE_UNAVAILABLE,
                              .headers = apr_table_make(r->pool, 1),
                              .body = {"", 0}};
    return response;
}

const sz_response *sz_sender_send(void *baton, const sz_request *request,
                                  apr_size_t max_body)
{
    sz_sender *sender = baton;
    sz_deadline deadline = {.expire = expire, .baton = sender};
    sz_delivery call = {.request = request,
                        .max_body = max_body,
                        .abandoned = &sender->has_expired};

    sz_sender_finish(sender);
    sender->call_pool = sz_deadline_take_pool();

    apr_status_t status =
        sz_deadline_start(&deadline, sz_deadline_left(sender->r));
    if (status != APR_SUCCESS) {
        return refuse_call(sender->r, status);
    }

    const sz_response *response =
        sz_dispatch(sender->r, &call, sender->call_pool);
    if (!sz_deadline_stop(&deadline)) {
        return response;
    }
    ap_log_rerror(APLOG_MARK, APLOG_WARNING, 0, sender->r,
                  SZ_LOGNO(0142) "%s ran past SezzleeTimeout; the agent was "
                                 "told invoke_timeout",
                  request->tool->name);
    return NULL;
}

void sz_sender_finish(sz_sender *sender)
{
    if (sender->call_pool) {
        sz_deadline_return_pool(sender->call_pool);
        sender->call_pool = NULL;
    }
}
