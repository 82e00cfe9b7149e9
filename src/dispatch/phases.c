#include "dispatch/phases.h"

#include "http_protocol.h"
#include "http_request.h"

#include "dispatch/deadline.h"
#include "dispatch/loan.h"
#include "dispatch/transfer.h"
#include "httpd/arrival.h"
#include "httpd/directive.h"
#include "httpd/log.h"

static void add_notes(request_rec *r, const sz_delivery *call)
{
    if (call->request->tool) {
        apr_table_setn(r->notes, SZ_TOOL_NOTE, call->request->tool->name);
    }
    else {
        apr_table_setn(r->notes, SZ_FETCH_NOTE, "1");
    }
    if (call->probe) {
        apr_table_setn(r->notes, SZ_PROBE_NOTE, "1");
    }
}

static void meet_request(request_rec *r, conn_rec *c)
{
    sz_transfer *transfer = sz_transfer_of(c);

    if (transfer) {
        transfer->request = r;
        add_notes(r, transfer->call);
        sz_deadline_set(r, transfer->due);
    }
}

/* httpd has chosen the virtual host. An internal redirect comes here too: it
 * starts with empty notes, and is the one logged. */
static int meet_host(request_rec *r)
{
    const sz_transfer *transfer = sz_transfer_of(r->connection);

    if (!transfer) {
        return DECLINED;
    }
    if (r->prev) {
        add_notes(r, transfer->call);
        return DECLINED;
    }
    if (r->server != transfer->sender->server) {
        ap_log_rerror(APLOG_MARK, APLOG_ERR, 0, r,
                      SZ_LOGNO(0153) "%s would leave the virtual host of its "
                                     "endpoint; the client must name that host",
                      transfer->name);
        /* Nor may that host's ErrorDocument see the call. */
        r->status = HTTP_MISDIRECTED_REQUEST;
        ap_send_error_response(r, 0);
        return DONE;
    }
    sz_loan_lend(transfer->sender, r);
    return DECLINED;
}

/* With no handler set, ap_invoke_handler() names it by the media type. */
static bool is_static(const request_rec *r)
{
    const char *handler = r->handler;

    if (sz_is_proxied(r) || sz_starts_with(handler, "application/x-httpd-")) {
        return false;
    }
    return !*handler || strchr(handler, '/')
           || strcmp(handler, "default-handler") == 0;
}

/* Not returned, since an ErrorDocument could be as stuck as the target. */
static int end_unsent(request_rec *r, int status)
{
    r->status = status;
    return DONE;
}

static int meet_handler(request_rec *r)
{
    sz_transfer *transfer = sz_transfer_of(r->connection);

    if (!transfer || r->main) {
        return DECLINED;
    }
    if (sz_tether_is_cut(&transfer->tether)) {
        return end_unsent(r, HTTP_GATEWAY_TIME_OUT);
    }
    /* An ErrorDocument keeps the status of its cause, and mod_rewrite's handler
     * only starts the phases again. */
    if (r->status != HTTP_OK || strcmp(r->handler, "redirect-handler") == 0) {
        return DECLINED;
    }
    transfer->has_reached_handler = true;
    if (transfer->has_started_work || is_static(r)) {
        return DECLINED;
    }
    transfer->is_proxied = sz_is_proxied(r);
    if (!transfer->is_proxied) {
        sz_seat *seat = sz_seat_await(transfer->target, transfer->due);

        transfer->seat = seat;
        transfer->found_no_seat = !seat;
        if (!seat || sz_tether_is_cut(&transfer->tether)) {
            return end_unsent(r, HTTP_SERVICE_UNAVAILABLE);
        }
    }
    transfer->has_started_work = true;
    return DECLINED;
}

/* httpd answers 401 both to a wrong password and to a user whom the rules
 * refuse. It runs this hook only after the password was right. */
static int note_login(request_rec *r)
{
    sz_transfer *transfer = sz_transfer_of(r->connection);

    if (transfer && r->user && *r->user) {
        transfer->authenticated = r;
    }
    return DECLINED;
}

static int note_refusal(request_rec *r, const char *auth_type)
{
    sz_transfer *transfer = sz_transfer_of(r->connection);

    (void)auth_type;
    if (transfer && transfer->authenticated == r) {
        transfer->facts.refused_after_login = true;
    }
    return DECLINED;
}

void sz_phases_register_hooks(void)
{
    ap_hook_pre_read_request(meet_request, NULL, NULL, APR_HOOK_REALLY_FIRST);
    ap_hook_post_read_request(meet_host, NULL, NULL, APR_HOOK_REALLY_FIRST);
    ap_hook_check_authz(note_login, NULL, NULL, APR_HOOK_REALLY_FIRST,
                        AP_AUTH_INTERNAL_PER_CONF);
    ap_hook_note_auth_failure(note_refusal, NULL, NULL, APR_HOOK_REALLY_FIRST);
    ap_hook_handler(meet_handler, NULL, NULL, APR_HOOK_REALLY_FIRST + 1);
}
