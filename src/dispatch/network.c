#include "dispatch/network.h"

#include "http_core.h"
#include "http_log.h"
#include "http_protocol.h"
#include "http_request.h"
#include "util_filter.h"

#include "httpd/arrival.h"

#define FILE_READ_BYTES 65536

static ap_filter_rec_t *request_filter;
static ap_filter_rec_t *response_filter;
static APR_OPTIONAL_FN_TYPE(ap_logio_add_bytes_out) * count_bytes_out;

/* Stands where the core's input filter would read from the network. */
static apr_status_t serve_request(ap_filter_t *f, apr_bucket_brigade *bb,
                                  ap_input_mode_t mode, apr_read_type_e block,
                                  apr_off_t readbytes)
{
    sz_transfer *transfer = f->ctx;
    sz_str *unread = &transfer->unread[transfer->unread[0].len ? 0 : 1];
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
static void note_ending(sz_transfer *transfer)
{
    request_rec *r = transfer->request;

    transfer->request = NULL;
    if (!r) {
        return;
    }

    request_rec *last = sz_final_request(r);
    if (last->status < HTTP_BAD_REQUEST && !transfer->broke) {
        return;
    }
    if (!r->log_id) {
        ap_run_generate_log_id(r->connection, r, &r->log_id);
    }
    last->log_id = r->log_id;
    transfer->facts.request_id = apr_pstrdup(transfer->result_pool, r->log_id);

    /* No other 404 comes before the URL is translated. */
    transfer->facts.refused_encoded_slash =
        r->status == HTTP_NOT_FOUND && !r->filename
        && ap_strcasestr(r->unparsed_uri, "%2F");
}

static void capture_bucket(sz_transfer *transfer, conn_rec *c,
                           apr_bucket *bucket)
{
    sz_str bytes;

    if (sz_tether_is_cut(&transfer->tether)) {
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
        transfer->broke = true;
        c->aborted = 1;
        return;
    }
    if (count_bytes_out) {
        count_bytes_out(c, (apr_off_t)bytes.len);
    }
    pthread_mutex_lock(&transfer->capture_lock);
    if (!sz_capture_feed(transfer->capture, bytes)) {
        c->aborted = 1;
    }
    pthread_mutex_unlock(&transfer->capture_lock);
}

/* Stands where the core's output filter would write to the network. Every
 * bucket is deleted, because deleting the last one logs the request. */
static apr_status_t take_response(ap_filter_t *f, apr_bucket_brigade *bb)
{
    sz_transfer *transfer = f->ctx;
    conn_rec *c = f->c;

    while (!APR_BRIGADE_EMPTY(bb)) {
        apr_bucket *bucket = APR_BRIGADE_FIRST(bb);

        if (AP_BUCKET_IS_ERROR(bucket)) {
            transfer->broke = true;
        }
        else if (AP_BUCKET_IS_EOR(bucket)) {
            note_ending(transfer);
        }
        else if (!APR_BUCKET_IS_METADATA(bucket) && !c->aborted) {
            capture_bucket(transfer, c, bucket);
        }
        apr_bucket_delete(bucket);
    }
    return c->aborted ? APR_ECONNABORTED : APR_SUCCESS;
}

void sz_network_attach(conn_rec *c, sz_transfer *transfer)
{
    ap_add_input_filter_handle(request_filter, transfer, NULL, c);
    ap_add_output_filter_handle(response_filter, transfer, NULL, c);
}

static void find_logio(void)
{
    count_bytes_out = APR_RETRIEVE_OPTIONAL_FN(ap_logio_add_bytes_out);
}

void sz_network_register_filters(void)
{
    request_filter = ap_register_input_filter("SEZZLEE_IN", serve_request, NULL,
                                              AP_FTYPE_NETWORK);
    response_filter = ap_register_output_filter("SEZZLEE_OUT", take_response,
                                                NULL, AP_FTYPE_NETWORK);
    ap_hook_optional_fn_retrieve(find_logio, NULL, NULL, APR_HOOK_MIDDLE);
}
