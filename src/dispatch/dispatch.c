#include "dispatch/dispatch.h"

#include "apr_atomic.h"
#include "apr_optional.h"
#include "http_config.h"
#include "http_connection.h"
#include "http_core.h"
#include "http_protocol.h"
#include "http_request.h"
#include "util_filter.h"

#include "base/ascii.h"
#include "dispatch/deadline.h"
#include "dispatch/loan.h"
#include "httpd/log.h"

#define FILE_READ_BYTES 65536

/* A call in progress; the module's slot in its connection. */
typedef struct {
    const sz_delivery *call;
    sz_str unread[2]; /* the rest of the head, and of the body */
    sz_capture *capture;
    apr_pool_t *result_pool;

    request_rec *request; /* between being read and being logged */
    const request_rec *authenticated;
    const request_rec *sender;
    apr_time_t due;
    bool broke;
    bool has_reached_handler;
    sz_response facts; /* only what the capture cannot know */
} transfer;

static ap_filter_rec_t *request_filter;
static ap_filter_rec_t *response_filter;
static APR_OPTIONAL_FN_TYPE(ap_logio_add_bytes_out) * count_bytes_out;

/* Modules set time-outs on a connection's socket and crash without one. This
 * one is never connected, so they cannot disturb the caller's. */
static apr_socket_t *idle_socket;

static transfer *transfer_of(const conn_rec *c)
{
    return c->master ? ap_get_module_config(c->conn_config, &sezzlee_module)
                     : NULL;
}

const sz_delivery *sz_delivery_of(const conn_rec *c)
{
    const transfer *state = transfer_of(c);

    return state && state->call->request->tool ? state->call : NULL;
}

/* Stands where the core's input filter would read from the network. */
static apr_status_t serve_request(ap_filter_t *f, apr_bucket_brigade *bb,
                                  ap_input_mode_t mode, apr_read_type_e block,
                                  apr_off_t readbytes)
{
    transfer *state = f->ctx;
    sz_str *unread = &state->unread[state->unread[0].len ? 0 : 1];
    apr_size_t len = unread->len;

    (void)block;
    if (mode == AP_MODE_INIT) {
        return APR_SUCCESS;
    }
    if (len == 0 || mode == AP_MODE_EATCRLF) {
        return APR_EOF;
    }
    if (mode == AP_MODE_GETLINE) {
        const char *newline = memchr(unread->ptr, '\n', len);

        len = newline ? (apr_size_t)(newline - unread->ptr) + 1 : len;
    }
    else if (mode != AP_MODE_EXHAUSTIVE && readbytes < (apr_off_t)len) {
        len = (apr_size_t)readbytes;
    }
    /* The bytes outlive the connection. */
    APR_BRIGADE_INSERT_TAIL(
        bb, apr_bucket_immortal_create(unread->ptr, len, f->c->bucket_alloc));
    if (mode != AP_MODE_SPECULATIVE) {
        unread->ptr += len;
        unread->len -= len;
    }
    return APR_SUCCESS;
}

/* The last look at a request, just before it is logged and freed. */
static void note_ending(transfer *state)
{
    request_rec *r = state->request;

    state->request = NULL;
    if (!r) {
        return;
    }

    request_rec *last = r;
    while (last->next) {
        last = last->next;
    }
    if (last->status < HTTP_BAD_REQUEST && !state->broke) {
        return;
    }
    if (!r->log_id) {
        ap_run_generate_log_id(r->connection, r, &r->log_id);
    }
    last->log_id = r->log_id;
    state->facts.request_id = apr_pstrdup(state->result_pool, r->log_id);

    /* No other 404 comes before the URL is translated. */
    state->facts.refused_encoded_slash =
        r->status == HTTP_NOT_FOUND && !r->filename
        && ap_strcasestr(r->unparsed_uri, "%2F");
}

static void capture_bucket(transfer *state, conn_rec *c, apr_bucket *bucket)
{
    sz_str bytes;

    if (state->call->abandoned && apr_atomic_read32(state->call->abandoned)) {
        c->aborted = 1;
        return;
    }
    if (APR_BUCKET_IS_FILE(bucket)) {
        /* Mapping would touch megabytes that are past the cap. */
        apr_bucket_file_enable_mmap(bucket, 0);
        if (bucket->length > APR_BUCKET_BUFF_SIZE) {
            apr_bucket_file_set_buf_size(bucket, FILE_READ_BYTES);
        }
    }
    if (apr_bucket_read(bucket, &bytes.ptr, &bytes.len, APR_BLOCK_READ)
        != APR_SUCCESS) {
        state->broke = true;
        c->aborted = 1;
        return;
    }
    if (count_bytes_out) {
        count_bytes_out(c, (apr_off_t)bytes.len);
    }
    if (!sz_capture_feed(state->capture, bytes)) {
        c->aborted = 1;
    }
}

/* Stands where the core's output filter would write to the network. Every
 * bucket is deleted, because deleting the last one logs the request. */
static apr_status_t take_response(ap_filter_t *f, apr_bucket_brigade *bb)
{
    transfer *state = f->ctx;
    conn_rec *c = f->c;

    while (!APR_BRIGADE_EMPTY(bb)) {
        apr_bucket *bucket = APR_BRIGADE_FIRST(bb);

        if (AP_BUCKET_IS_ERROR(bucket)) {
            state->broke = true;
        }
        else if (AP_BUCKET_IS_EOR(bucket)) {
            note_ending(state);
        }
        else if (!APR_BUCKET_IS_METADATA(bucket) && !c->aborted) {
            capture_bucket(state, c, bucket);
        }
        apr_bucket_delete(bucket);
    }
    return c->aborted ? APR_ECONNABORTED : APR_SUCCESS;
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

sz_response *sz_dispatch_no_response(sz_response_state state, apr_pool_t *pool)
{
    sz_response *response = apr_palloc(pool, sizeof(*response));

    *response = (sz_response){
        .state = state, .headers = apr_table_make(pool, 1), .body = {"", 0}};
    return response;
}

const sz_response *sz_dispatch(request_rec *r, const sz_delivery *call,
                               apr_pool_t *pool)
{
    const sz_request *request = call->request;
    transfer state = {
        .call = call,
        .unread = {request->head, request->body},
        .capture = sz_capture_make(
            sz_ascii_starts(request->head, "HEAD ") ? "HEAD" : "GET",
            call->max_body, pool),
        .sender = r,
        .due = sz_deadline_of(r),
        .result_pool = pool,
    };
    apr_pool_t *connection_pool;

    apr_pool_create(&connection_pool, pool);
    apr_pool_tag(connection_pool, "sezzlee_connection");

    conn_rec *c = sz_dispatch_make_connection(r, connection_pool);
    ap_set_module_config(c->conn_config, &sezzlee_module, &state);
    ap_add_input_filter_handle(request_filter, &state, NULL, c);
    ap_add_output_filter_handle(response_filter, &state, NULL, c);
    process(c);
    apr_pool_destroy(connection_pool);

    sz_response *response = sz_capture_finish(state.capture, state.broke);
    response->refused_after_login = state.facts.refused_after_login;
    response->refused_encoded_slash = state.facts.refused_encoded_slash;
    response->is_from_httpd =
        !state.has_reached_handler && response->status >= HTTP_MULTIPLE_CHOICES;
    response->request_id = state.facts.request_id;
    return response;
}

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
    transfer *state = transfer_of(c);

    if (state) {
        state->request = r;
        add_notes(r, state->call);
        sz_deadline_set(r, state->due);
        sz_loan_lend(state->sender, r);
    }
}

/* An internal redirect starts with empty notes, and is the one logged. */
static int meet_redirect(request_rec *r)
{
    const transfer *state = r->prev ? transfer_of(r->connection) : NULL;

    if (state) {
        add_notes(r, state->call);
    }
    return DECLINED;
}

/* An ErrorDocument keeps the status of its cause, and mod_rewrite's handler
 * only starts the phases again. */
static int meet_handler(request_rec *r)
{
    transfer *state = transfer_of(r->connection);

    if (state && !r->main && r->status == HTTP_OK
        && strcmp(r->handler, "redirect-handler") != 0) {
        state->has_reached_handler = true;
    }
    return DECLINED;
}

/* httpd answers 401 both to a wrong password and to a user whom the rules
 * refuse. It runs this hook only after the password was right. */
static int note_login(request_rec *r)
{
    transfer *state = transfer_of(r->connection);

    if (state && r->user && *r->user) {
        state->authenticated = r;
    }
    return DECLINED;
}

static int note_refusal(request_rec *r, const char *auth_type)
{
    transfer *state = transfer_of(r->connection);

    (void)auth_type;
    if (state && state->authenticated == r) {
        state->facts.refused_after_login = true;
    }
    return DECLINED;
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
    count_bytes_out = APR_RETRIEVE_OPTIONAL_FN(ap_logio_add_bytes_out);
}

void sz_dispatch_register_hooks(void)
{
    request_filter = ap_register_input_filter("SEZZLEE_IN", serve_request, NULL,
                                              AP_FTYPE_NETWORK);
    response_filter = ap_register_output_filter("SEZZLEE_OUT", take_response,
                                                NULL, AP_FTYPE_NETWORK);
    sz_loan_register_hooks();
    ap_hook_child_init(open_socket, NULL, NULL, APR_HOOK_FIRST);
    ap_hook_pre_read_request(meet_request, NULL, NULL, APR_HOOK_REALLY_FIRST);
    ap_hook_post_read_request(meet_redirect, NULL, NULL, APR_HOOK_REALLY_FIRST);
    ap_hook_check_authz(note_login, NULL, NULL, APR_HOOK_REALLY_FIRST,
                        AP_AUTH_INTERNAL_PER_CONF);
    ap_hook_handler(meet_handler, NULL, NULL, APR_HOOK_REALLY_FIRST + 1);
    ap_hook_note_auth_failure(note_refusal, NULL, NULL, APR_HOOK_REALLY_FIRST);
}
