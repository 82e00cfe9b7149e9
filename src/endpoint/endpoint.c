#include "endpoint/endpoint.h"

#include "mcp/reply.h"
#include "dispatch/deadline.h"
#include "endpoint/host.h"
#include "httpd/log.h"
#include "httpd/room.h"

#include "http_protocol.h"
#include "http_request.h"
#include "util_filter.h"

#define JSON_TYPE "application/json"
#define READ_BYTES 65536
#define MOST_BYTES_AHEAD 262144

typedef struct {
    request_rec *r;
    sz_exchange *exchange;
} session;

/* The status is set and not returned, since a returned one would let an
 * ErrorDocument replace the JSON that clients read. */
static void send_reply(request_rec *r, sz_reply reply, bool flush)
{
    apr_bucket_alloc_t *buckets = r->connection->bucket_alloc;
    apr_bucket_brigade *bb = apr_brigade_create(r->pool, buckets);

    /* httpd would honour a Range on a POST too. */
    apr_table_unset(r->headers_in, "Range");
    r->status = reply.status;
    ap_set_content_length(r, (apr_off_t)reply.body.len);
    apr_table_setn(r->headers_out, "Cache-Control", "no-store");
    if (reply.body.len) {
        ap_set_content_type(r, JSON_TYPE);
        APR_BRIGADE_INSERT_TAIL(bb, apr_bucket_transient_create(reply.body.ptr,
                                                                reply.body.len,
                                                                buckets));
    }
    APR_BRIGADE_INSERT_TAIL(bb, apr_bucket_eos_create(buckets));

    apr_status_t status = ap_pass_brigade(r->output_filters, bb);
    if (status == APR_SUCCESS && flush) {
        apr_brigade_cleanup(bb);
        status = ap_fflush(r->connection->output_filters, bb);
    }
    if (status != APR_SUCCESS) {
        ap_log_rerror(APLOG_MARK, APLOG_DEBUG, status, r,
                      "the reply did not reach the client");
    }
}

static int refuse(request_rec *r, int status, const char *text)
{
    sz_buf *body = sz_buf_make(r->pool, 0);

    sz_reply_write_error(body, NULL,
                         ap_is_HTTP_SERVER_ERROR(status)
                             ? SZ_RPC_INTERNAL_ERROR
                             : SZ_RPC_INVALID_REQUEST,
                         text);
    send_reply(r, (sz_reply){status, sz_buf_str(body)}, false);
    return OK;
}

/* The rest of the body is not worth reading. */
static int refuse_and_close(request_rec *r, int status, const char *text)
{
    r->connection->keepalive = AP_CONN_CLOSE;
    return refuse(r, status, text);
}

typedef enum {
    BODY_OPEN,
    BODY_WHOLE,
    BODY_TOO_LARGE,
    BODY_NO_ROOM,
    BODY_BROKEN
} body_state;

typedef struct {
    sz_buf *bytes;
    apr_size_t limit;
    sz_room room;
    apr_status_t status; /* why it is BODY_BROKEN */
} upload;

static body_state take_bucket(upload *body, apr_bucket *bucket)
{
    sz_str bytes;

    if (APR_BUCKET_IS_EOS(bucket)) {
        return BODY_WHOLE;
    }
    body->status =
        apr_bucket_read(bucket, &bytes.ptr, &bytes.len, APR_BLOCK_READ);
    if (body->status != APR_SUCCESS) {
        return BODY_BROKEN;
    }
    if (bytes.len > body->limit - body->bytes->len) {
        return BODY_TOO_LARGE;
    }
    if (!sz_room_take(&body->room, bytes.len)
        || !sz_buf_try_reserve(body->bytes, bytes.len)) {
        return BODY_NO_ROOM;
    }
    sz_buf_add(body->bytes, bytes);
    return BODY_OPEN;
}

static body_state read_body(upload *body, request_rec *r)
{
    apr_bucket_brigade *bb =
        apr_brigade_create(r->pool, r->connection->bucket_alloc);
    const char *declared = apr_table_get(r->headers_in, "Content-Length");
    apr_off_t expected = 0;
    body_state state = BODY_OPEN;

    if (declared && ap_parse_strict_length(&expected, declared)
        && expected > (apr_off_t)body->limit) {
        return BODY_TOO_LARGE;
    }
    /* A client must send the bytes that it takes room for. */
    body->bytes =
        sz_buf_make(r->pool, expected < MOST_BYTES_AHEAD ? (apr_size_t)expected
                                                         : MOST_BYTES_AHEAD);
    while (state == BODY_OPEN) {
        body->status = ap_get_brigade(r->input_filters, bb, AP_MODE_READBYTES,
                                      APR_BLOCK_READ, READ_BYTES);
        if (body->status != APR_SUCCESS) {
            return BODY_BROKEN;
        }
        while (state == BODY_OPEN && !APR_BRIGADE_EMPTY(bb)) {
            apr_bucket *bucket = APR_BRIGADE_FIRST(bb);

            state = take_bucket(body, bucket);
            apr_bucket_delete(bucket);
        }
    }
    return state;
}

/* The call still holds this connection's thread, so the client must not send
 * its next request here. */
static void answer_late(void *baton, const sz_response *so_far)
{
    const session *late = baton;

    late->r->connection->keepalive = AP_CONN_CLOSE;
    send_reply(late->r, sz_exchange_expire(late->exchange, so_far), true);
}

static void serve_body(request_rec *r, const sz_endpoint *endpoint, sz_str body)
{
    sz_mcp_headers headers = {
        .version = apr_table_get(r->headers_in, "MCP-Protocol-Version"),
        .method = apr_table_get(r->headers_in, "Mcp-Method"),
        .name = apr_table_get(r->headers_in, "Mcp-Name"),
    };
    session state = {.r = r};
    /* Earlier revisions say that a hang-up is no cancellation. */
    bool is_modern =
        headers.version && strcmp(headers.version, SZ_MODERN_REVISION) == 0;
    sz_sender sender = {.r = r,
                        .terms = {.answer_late = answer_late,
                                  .baton = &state,
                                  .ends_with_client = is_modern}};
    sz_host host = sz_host_make(r, endpoint, &sender);

    sz_deadline_set(r, apr_time_now() + endpoint->timeout);
    state.exchange =
        sz_exchange_make(&endpoint->service, &host, &headers, r->pool);

    sz_reply reply = sz_exchange_serve(state.exchange, body);
    sz_sender_finish(&sender);
    if (!sender.has_answered) {
        send_reply(r, reply, false);
    }
}

static int serve_post(request_rec *r, const sz_endpoint *endpoint)
{
    upload body = {.limit = endpoint->max_request_bytes,
                   .room = {.owner = r,
                            .pool = r->pool,
                            .give_up_at = r->request_time + r->server->timeout,
                            .waits_briefly = true}};

    switch (read_body(&body, r)) {
    case BODY_WHOLE:
        serve_body(r, endpoint, sz_buf_str(body.bytes));
        return OK;
    case BODY_TOO_LARGE:
        return refuse_and_close(
            r, HTTP_REQUEST_ENTITY_TOO_LARGE,
            apr_psprintf(r->pool,
                         "The request is larger than %" APR_SIZE_T_FMT
                         " bytes (SezzleeMaxRequestBytes)",
                         body.limit));
    case BODY_NO_ROOM:
        apr_table_setn(r->headers_out, "Retry-After", "1");
        return refuse_and_close(r, HTTP_SERVICE_UNAVAILABLE,
                                "The server is busy with other large requests, "
                                "and did not run this one. Try again");
    default:
        return ap_map_http_request_error(body.status, HTTP_BAD_REQUEST);
    }
}

int sz_endpoint_serve(request_rec *r, const sz_endpoint *endpoint)
{
    const char *type = apr_table_get(r->headers_in, "Content-Type");

    if (r->method_number != M_POST) {
        apr_table_setn(r->headers_out, "Allow", "POST, OPTIONS");
        return refuse(r, HTTP_METHOD_NOT_ALLOWED,
                      "This is an MCP endpoint: POST a JSON-RPC message to it");
    }
    if (endpoint->fault) {
        return refuse(r, HTTP_SERVICE_UNAVAILABLE,
                      "This endpoint is down until the server's operator mends "
                      "its configuration");
    }
    if (!type
        || ap_cstr_casecmp(ap_field_noparam(r->pool, type), JSON_TYPE) != 0) {
        return refuse(r, HTTP_UNSUPPORTED_MEDIA_TYPE,
                      "Content-Type must be " JSON_TYPE);
    }
    return serve_post(r, endpoint);
}
