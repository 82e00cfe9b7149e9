#include "dispatch/dispatch.h"

#include "http_config.h"
#include "http_connection.h"
#include "http_core.h"
#include "http_protocol.h"
#include "http_request.h"

#include "base/ascii.h"
#include "dispatch/deadline.h"
#include "dispatch/loan.h"
#include "dispatch/login.h"
#include "dispatch/network.h"
#include "dispatch/phases.h"
#include "dispatch/watcher.h"
#include "httpd/log.h"

/* A call whose socket is shut has this long to end. */
#define GRACE apr_time_from_sec(2)

/* Modules set time-outs on a connection's socket and crash without one. This
 * one is never connected, so they cannot disturb the caller's. */
static apr_socket_t *idle_socket;

const sz_delivery *sz_delivery_of(const conn_rec *c)
{
    const sz_transfer *transfer = sz_transfer_of(c);

    return transfer && transfer->call->request->tool ? transfer->call : NULL;
}

const sz_request *sz_request_on(const conn_rec *c)
{
    const sz_transfer *transfer = sz_transfer_of(c);

    return transfer && !transfer->call->probe ? transfer->call->request : NULL;
}

conn_rec *sz_dispatch_make_connection(const request_rec *r, apr_pool_t *pool)
{
    conn_rec *outer = r->connection;
    conn_rec *c = apr_palloc(pool, sizeof(*c));

    /* `keepalives` stays 0: otherwise mod_proxy answers a backend's reset by
     * closing the connection, not with a 502. */
    *c = (conn_rec){
        .pool = pool,
        .master = outer,
        .base_server = outer->base_server,
        .vhost_lookup_data = outer->vhost_lookup_data,
        .local_ip = outer->local_ip,
        .client_ip = outer->client_ip,
        .id = outer->id,
        .current_thread = outer->current_thread,
        .conn_config = ap_create_conn_config(pool),
        .notes = apr_table_make(pool, 2),
        .bucket_alloc = apr_bucket_alloc_create(pool),
        .clogging_input_filters = 1,
    };
    /* A host look-up allocates from the pool of the address, and writes to it.
     */
    apr_sockaddr_info_copy(&c->local_addr, outer->local_addr, pool);
    apr_sockaddr_info_copy(&c->client_addr, outer->client_addr, pool);

    /* mod_ssl looks only one level up, and under HTTP/2 the caller's own
     * connection is a secondary one too. */
    while (c->master->master) {
        c->master = c->master->master;
    }
    ap_set_core_module_config(c->conn_config, idle_socket);
    return c;
}

/* After ap_process_connection() and ap_process_http_sync_connection(). */
static void process(conn_rec *c)
{
    int status = ap_run_pre_connection(c, idle_socket);

    if (status != OK && status != DONE) {
        return;
    }

    /* On a refusal it has sent the response itself. */
    request_rec *r = ap_read_request(c);
    if (r && r->status == HTTP_OK) {
        if (c->cs) {
            c->cs->state = CONN_STATE_HANDLER;
        }
        ap_process_request(r);
    }
}

static void run(sz_transfer *transfer)
{
    apr_pool_t *pool;

    apr_pool_create(&pool, transfer->result_pool);
    apr_pool_tag(pool, "sezzlee_connection");

    conn_rec *c = sz_dispatch_make_connection(transfer->sender, pool);

    ap_set_module_config(c->conn_config, &sezzlee_module, transfer);
    sz_network_attach(c, transfer);
    process(c);
    apr_pool_destroy(pool);
}

/* A call may also be stuck where it needed no seat: in a login, or while it
 * connects. It then takes one, and its target's next calls are refused. */
static void let_go(void *baton)
{
    sz_transfer *transfer = baton;
    bool is_ending = sz_tether_cut(&transfer->tether);
    apr_time_t stuck_at = transfer->due + (is_ending ? GRACE : 0);

    if (!transfer->seat && !transfer->late_seat && apr_time_now() >= stuck_at) {
        transfer->late_seat = sz_seat_take(transfer->target, transfer->due);
    }
}

static void answer_late(void *baton)
{
    sz_transfer *transfer = baton;
    request_rec *r = transfer->sender;

    if (apr_time_now() < transfer->due) {
        ap_log_rerror(APLOG_MARK, APLOG_INFO, 0, r,
                      SZ_LOGNO(0152) "%s was cancelled: its client has gone",
                      transfer->name);
    }
    else {
        ap_log_rerror(APLOG_MARK, APLOG_WARNING, 0, r,
                      SZ_LOGNO(0142) "%s ran past SezzleeTimeout",
                      transfer->name);
    }
    pthread_mutex_lock(&transfer->capture_lock);
    const sz_response *so_far = sz_capture_so_far(transfer->capture, r->pool);
    pthread_mutex_unlock(&transfer->capture_lock);

    sz_loan_forgo(r);
    transfer->call->answer_late(transfer->call->baton, so_far);
}

static bool may_hold(void *baton, apr_size_t more)
{
    return sz_room_take(baton, more);
}

static void prepare(sz_transfer *transfer, request_rec *r,
                    const sz_delivery *call, apr_pool_t *pool)
{
    const sz_request *request = call->request;
    const sz_arrival *arrival = sz_arrival_of(r);
    const char *name = request->tool ? request->tool->name : request->target;
    bool is_head = sz_ascii_starts(request->head, "HEAD ");

    *transfer = (sz_transfer){
        .call = call,
        .sender = r,
        .login = arrival ? arrival->login : NULL,
        .name = name,
        .target = sz_target_of(r->server, name),
        .due = sz_deadline_of(r),
        .result_pool = pool,
        .unread = {request->head, request->body},
        .capture_lock = PTHREAD_MUTEX_INITIALIZER,
        .capture =
            sz_capture_make(is_head ? "HEAD" : "GET", call->max_body, pool),
    };
    transfer->room =
        (sz_room){.owner = r, .pool = pool, .give_up_at = transfer->due};
    /* The answer to a change cannot be had again, so that one waits on. */
    transfer->room.waits_briefly = !request->tool || request->tool->read_only;
    sz_capture_set_gate(transfer->capture, may_hold, &transfer->room);
}

static const sz_response *finish(sz_transfer *transfer)
{
    sz_response *response = sz_capture_finish(
        transfer->capture,
        transfer->broke || sz_tether_is_cut(&transfer->tether));

    response->refused_after_login = transfer->facts.refused_after_login;
    response->refused_encoded_slash = transfer->facts.refused_encoded_slash;
    response->request_id = transfer->facts.request_id;
    response->is_from_httpd = !transfer->has_reached_handler
                              && response->status >= HTTP_MULTIPLE_CHOICES;
    response->reached_no_backend =
        response->is_from_httpd
        || (transfer->is_proxied && !sz_tether_has_sent(&transfer->tether));
    return response;
}

static const sz_response *unsent(apr_pool_t *pool)
{
    sz_response *response = apr_palloc(pool, sizeof(*response));

    *response = (sz_response){.state = SZ_RESPONSE_BUSY,
                              .headers = apr_table_make(pool, 1),
                              .body = {"", 0}};
    return response;
}

static const sz_response *refuse_for_seats(const sz_transfer *transfer)
{
    ap_log_rerror(APLOG_MARK, APLOG_WARNING, 0, transfer->sender,
                  SZ_LOGNO(0154) "%s was not sent: calls that cannot be "
                                 "stopped hold their quarter of the workers",
                  transfer->name);
    return unsent(transfer->result_pool);
}

const sz_response *sz_dispatch(request_rec *r, const sz_delivery *call,
                               apr_pool_t *pool)
{
    sz_transfer transfer;

    if (!sz_deadline_allows_more(r)) {
        return unsent(pool);
    }
    prepare(&transfer, r, call, pool);
    if (sz_seats_are_stuck(transfer.target)) {
        return refuse_for_seats(&transfer);
    }

    sz_watch watch = {.due = transfer.due,
                      .client = call->ends_with_client ? r->connection : NULL,
                      .let_go = let_go,
                      .answer = call->answer_late ? answer_late : NULL,
                      .baton = &transfer};

    sz_tether_begin(&transfer.tether, transfer.due);
    apr_status_t status = sz_watch_start(&watch);
    if (status != APR_SUCCESS) {
        sz_tether_end(&transfer.tether);
        ap_log_rerror(APLOG_MARK, APLOG_ERR, status, r,
                      SZ_LOGNO(0141) "cannot start the thread for deadlines");
        return unsent(pool);
    }
    run(&transfer);
    sz_tether_end(&transfer.tether);

    bool was_answered = sz_watch_stop(&watch);

    sz_seat_leave(transfer.seat);
    sz_seat_leave(transfer.late_seat);
    if (was_answered) {
        return NULL;
    }
    return transfer.found_no_seat ? refuse_for_seats(&transfer)
                                  : finish(&transfer);
}

static void open_socket(apr_pool_t *pchild, server_rec *server)
{
    apr_status_t status = apr_socket_create(&idle_socket, APR_INET, SOCK_STREAM,
                                            APR_PROTO_TCP, pchild);

    if (status != APR_SUCCESS) {
        ap_log_error(APLOG_MARK, APLOG_EMERG, status, server,
                     SZ_LOGNO(0130) "cannot create a socket for calls");
        exit(APEXIT_CHILDSICK);
    }
}

void sz_dispatch_register_hooks(void)
{
    ap_hook_child_init(open_socket, NULL, NULL, APR_HOOK_FIRST);
    sz_loan_register_hooks();
    sz_login_register_hooks();
    sz_phases_register_hooks();
    sz_seats_register_hooks();
    sz_tether_register_hooks();
    sz_watcher_register_hooks();
    sz_network_register_filters();
}
