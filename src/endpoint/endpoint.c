#include "endpoint/endpoint.h"

#include "mcp/reply.h"
#include "dispatch/deadline.h"
#include "endpoint/host.h"
#include "httpd/log.h"

#include "http_protocol.h"
#include "http_request.h"
#include "util_filter.h"

#define JSON_TYPE "application/json"
#define READ_BYTES 65536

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

    sz_reply_write_error(body, NULL, SZ_RPC_INVALID_REQUEST, text);
    send_reply(r, (sz_reply){status, sz_buf_str(body)}, false);
    return OK;
}

static apr_status_t append_brigade(sz_buf *body, apr_bucket_brigade *bb,
                                   bool *has_ended)
{
    for (apr_bucket *bucket = APR_BRIGADE_FIRST(bb);
         bucket != APR_BRIGADE_SENTINEL(bb); bucket = APR_BUCKET_NEXT(bucket)) {
        sz_str bytes;
        apr_status_t status =
            apr_bucket_read(bucket, &bytes.ptr, &bytes.len, APR_BLOCK_READ);

        if (status != APR_SUCCESS) {
            return status;
        }
        sz_buf_add(body, bytes);
        *has_ended |= APR_BUCKET_IS_EOS(bucket);
    }
    return apr_brigade_cleanup(bb);
}

/* Sets *body to NULL when it is longer than `limit`. */
static apr_status_t read_body(sz_buf **body, request_rec *r, apr_size_t limit)
{
    apr_bucket_brigade *bb =
        apr_brigade_create(r->pool, r->connection->bucket_alloc);
    const char *declared = apr_table_get(r->headers_in, "Content-Length");
    apr_off_t expected = 0;
    apr_status_t status = APR_SUCCESS;

    *body = NULL;
    if (declared && ap_parse_strict_length(&expected, declared)
        && expected > (apr_off_t)limit) {
        return APR_SUCCESS;
    }

    sz_buf *read = sz_buf_make(r->pool, (apr_size_t)expected);
    for (bool has_ended = 0; !has_ended && status == APR_SUCCESS;) {
        status = ap_get_brigade(r->input_filters, bb, AP_MODE_READBYTES,
                                APR_BLOCK_READ, READ_BYTES);
        if (status == APR_SUCCESS) {
            status = append_brigade(read, bb, &has_ended);
        }
        if (read->len > limit) {
            return APR_SUCCESS;
        }
    }
    *body = read;
    return status;
}

/* The call still holds this connection's thread, so the client must not send
 * its next request here. */
static void answer_late(void *baton)
{
    const session *late = baton;

    late->r->connection->keepalive = AP_CONN_CLOSE;
    send_reply(late->r, sz_exchange_expire(late->exchange), true);
}

static void serve_body(request_rec *r, const sz_endpoint *endpoint, sz_str body)
{
    sz_mcp_headers headers = {
        .version = apr_table_get(r->headers_in, "MCP-Protocol-Version"),
        .method = apr_table_get(r->headers_in, "Mcp-Method"),
        .name = apr_table_get(r->headers_in, "Mcp-Name"),
    };
    session state = {.r = r};
    sz_sender sender = {.r = r, .answer_late = answer_late, .baton = &state};
    sz_host host = sz_host_make(r, endpoint, &sender);

    state.exchange =
        sz_exchange_make(&endpoint->service, &host, &headers, r->pool);

    sz_reply reply = sz_exchange_serve(state.exchange, body);
    sz_sender_finish(&sender);
    if (!sender.has_expired) {
        send_reply(r, reply, false);
    }
}

int sz_endpoint_serve(request_rec *r, const sz_endpoint *endpoint)
{
    const char *type = apr_table_get(r->headers_in, "Content-Type");
    sz_buf *body;

    if (r->method_number != M_POST) {
        apr_table_setn(r->headers_out, "Allow", "POST, OPTIONS");
        return refuse(r, HTTP_METHOD_NOT_ALLOWED,
                      "This is an MCP endpoint: POST a JSON-RPC message to it");
    }
    if (!type
        || ap_cstr_casecmp(ap_field_noparam(r->pool, type), JSON_TYPE) != 0) {
        return refuse(r, HTTP_UNSUPPORTED_MEDIA_TYPE,
                      "Content-Type must be " JSON_TYPE);
    }

    apr_status_t status = read_body(&body, r, endpoint->max_request_bytes);
    if (status != APR_SUCCESS) {
        return ap_map_http_request_error(status, HTTP_BAD_REQUEST);
    }
    if (!body) {
        r->connection->keepalive = AP_CONN_CLOSE;
        return refuse(r, HTTP_REQUEST_ENTITY_TOO_LARGE,
                      apr_psprintf(r->pool,
                                   "The request is larger than %" APR_SIZE_T_FMT
                                   " bytes (SezzleeMaxRequestBytes)",
                                   endpoint->max_request_bytes));
    }
    sz_deadline_set(r, apr_time_now() + endpoint->timeout);
    serve_body(r, endpoint, sz_buf_str(body));
    return OK;
}
