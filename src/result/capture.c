#include "result/capture.h"

#include "base/ascii.h"
#include "base/buf.h"
#include "base/media.h"
#include "result/inflate.h"

#define MAX_HEAD_BYTES ((apr_size_t)256 << 10)
#define MAX_CHUNK_DIGITS 15

/* Images and audio are not text for the model, and have a cap of their own. */
#define MAX_CLIP_BYTES ((apr_size_t)16 << 20)

typedef enum {
    IN_STATUS_LINE,
    IN_HEADERS,
    IN_COUNTED_BODY,
    IN_UNFRAMED_BODY,
    IN_CHUNK_SIZE,
    IN_CHUNK,
    IN_CHUNK_END,
    IN_TRAILERS,
    /* Nothing more is read in these. */
    AT_END,
    AT_CAP,
    AT_GATE,
    AT_FAULT
} stage;

struct sz_capture {
    apr_pool_t *pool;
    sz_body_bounds bounds;
    bool is_head;

    stage stage;
    sz_buf *line;          /* the start of one that came in pieces */
    apr_size_t line_bytes; /* in all heads, or since the last chunk */
    apr_uint64_t due;      /* of the body or the chunk */
    sz_buf *body;          /* NULL until the final head is read */
    sz_response response;
};

sz_capture *sz_capture_make(const char *method, apr_size_t max_body,
                            apr_pool_t *pool)
{
    sz_capture *capture = apr_palloc(pool, sizeof(*capture));

    *capture = (sz_capture){.pool = pool,
                            .bounds.max_body = max_body,
                            .is_head = strcmp(method, "HEAD") == 0,
                            .line = sz_buf_make(pool, 0),
                            .response.headers = apr_table_make(pool, 16)};
    return capture;
}

void sz_capture_set_gate(sz_capture *capture, sz_capture_gate *may_hold,
                         void *baton)
{
    capture->bounds.may_hold = may_hold;
    capture->bounds.baton = baton;
}

static stage read_status_line(sz_capture *capture, sz_str line)
{
    sz_str version = sz_str_cut(&line, ' ');
    apr_uint64_t status;

    if (!sz_ascii_starts(version, "HTTP/")
        || !sz_ascii_to_number(sz_str_cut(&line, ' '), &status) || status < 100
        || status > 999) {
        return AT_FAULT;
    }
    capture->response.status = (int)status;
    return IN_HEADERS;
}

static stage open_body(sz_capture *capture)
{
    sz_response *response = &capture->response;
    const char *coding = apr_table_get(response->headers, "Transfer-Encoding");
    const char *length = apr_table_get(response->headers, "Content-Length");
    const char *type = apr_table_get(response->headers, "Content-Type");
    stage next = IN_UNFRAMED_BODY;

    if (response->status < 200) {
        apr_table_clear(response->headers);
        return IN_STATUS_LINE;
    }
    capture->body = sz_buf_make(capture->pool, 0);
    if (capture->bounds.max_body < MAX_CLIP_BYTES
        && sz_media_read(type).kind == SZ_MEDIA_CLIP) {
        capture->bounds.max_body = MAX_CLIP_BYTES;
    }
    if (capture->is_head || response->status == 204
        || response->status == 304) {
        next = AT_END;
    }
    else if (coding) {
        next = sz_ascii_is(sz_str_of(coding), "chunked") ? IN_CHUNK_SIZE
                                                         : AT_FAULT;
    }
    else if (length && !sz_ascii_to_number(sz_str_of(length), &capture->due)) {
        next = AT_FAULT;
    }
    else if (capture->due > capture->bounds.max_body) {
        response->size = capture->due;
        next = AT_CAP;
    }
    else if (length
             && !sz_body_make_room(&capture->bounds, capture->body,
                                   (apr_size_t)capture->due)) {
        response->size = capture->due;
        next = AT_GATE;
    }
    else if (length) {
        next = capture->due ? IN_COUNTED_BODY : AT_END;
    }
    capture->line_bytes = 0;
    return next;
}

static stage read_header(sz_capture *capture, sz_str line)
{
    if (!line.len) {
        return open_body(capture);
    }
    char *name = sz_str_dup(capture->pool, line);
    sz_str value = {name, line.len};
    apr_size_t name_len = sz_str_cut(&value, ':').len;

    if (name_len < line.len) {
        name[name_len] = '\0';
        apr_table_addn(capture->response.headers, name, sz_str_trim(value).ptr);
    }
    return IN_HEADERS;
}

static stage read_chunk_size(sz_capture *capture, sz_str line)
{
    sz_str digits = sz_str_trim(sz_str_cut(&line, ';'));

    if (!digits.len || digits.len > MAX_CHUNK_DIGITS) {
        return AT_FAULT;
    }
    for (apr_size_t i = 0; i < digits.len; i++) {
        int digit = sz_ascii_hex_value(digits.ptr[i]);

        if (digit < 0) {
            return AT_FAULT;
        }
        capture->due = capture->due * 16 + (apr_uint64_t)digit;
    }
    capture->line_bytes = 0;
    return capture->due ? IN_CHUNK : IN_TRAILERS;
}

static stage read_line(sz_capture *capture, sz_str line)
{
    switch (capture->stage) {
    case IN_STATUS_LINE:
        return read_status_line(capture, line);
    case IN_HEADERS:
        return read_header(capture, line);
    case IN_CHUNK_SIZE:
        return read_chunk_size(capture, line);
    case IN_CHUNK_END:
        return line.len ? AT_FAULT : IN_CHUNK_SIZE;
    default:
        return line.len ? IN_TRAILERS : AT_END;
    }
}

static stage take_line(sz_capture *capture, sz_str *bytes)
{
    apr_size_t offered = bytes->len;
    sz_str line = sz_str_cut(bytes, '\n');
    bool is_whole = line.len < offered;

    capture->line_bytes += offered - bytes->len;
    if (capture->line_bytes > MAX_HEAD_BYTES) {
        return AT_FAULT;
    }
    if (!is_whole || capture->line->len) {
        sz_buf_add(capture->line, line);
        line = sz_buf_str(capture->line);
    }
    if (!is_whole) {
        return capture->stage;
    }
    capture->line->len = 0;
    return read_line(capture, sz_str_trim(line));
}

static stage take_data(sz_capture *capture, sz_str *bytes)
{
    bool is_framed = capture->stage != IN_UNFRAMED_BODY;
    sz_str data = *bytes;

    if (is_framed && data.len > capture->due) {
        data.len = (apr_size_t)capture->due;
    }
    if (data.len > capture->bounds.max_body - capture->body->len) {
        capture->response.size = (apr_uint64_t)capture->body->len + data.len;
        return AT_CAP;
    }
    if (capture->stage != IN_COUNTED_BODY
        && !sz_body_make_room(&capture->bounds, capture->body, data.len)) {
        capture->response.size = (apr_uint64_t)capture->body->len + data.len;
        return AT_GATE;
    }
    sz_buf_add(capture->body, data);
    *bytes = sz_str_after(*bytes, data.len);
    if (!is_framed || (capture->due -= data.len) > 0) {
        return capture->stage;
    }
    return capture->stage == IN_CHUNK ? IN_CHUNK_END : AT_END;
}

bool sz_capture_feed(sz_capture *capture, sz_str bytes)
{
    while (bytes.len && capture->stage < AT_END) {
        bool is_data = capture->stage == IN_COUNTED_BODY
                       || capture->stage == IN_UNFRAMED_BODY
                       || capture->stage == IN_CHUNK;

        capture->stage =
            is_data ? take_data(capture, &bytes) : take_line(capture, &bytes);
    }
    return capture->stage <= AT_END && !bytes.len;
}

sz_response *sz_capture_finish(sz_capture *capture, bool broke)
{
    sz_response *response = &capture->response;

    if (!capture->body) {
        response->state = SZ_RESPONSE_MISSING;
        response->status = 0;
    }
    else if (capture->stage == AT_CAP) {
        response->state = SZ_RESPONSE_OVER_CAP;
    }
    else if (capture->stage == AT_GATE) {
        response->state = SZ_RESPONSE_NO_ROOM;
    }
    /* After a fault httpd may have framed what it had as if it were all. */
    else if (broke
             || (capture->stage != AT_END
                 && capture->stage != IN_UNFRAMED_BODY)) {
        response->state = SZ_RESPONSE_CUT_SHORT;
    }
    else {
        response->state = SZ_RESPONSE_WHOLE;
        response->body = sz_buf_str(capture->body);
        sz_inflate_response(response, &capture->bounds, capture->pool);
    }
    return response;
}

const sz_response *sz_capture_so_far(const sz_capture *capture,
                                     apr_pool_t *pool)
{
    bool is_streaming =
        capture->stage >= IN_UNFRAMED_BODY && capture->stage <= IN_CHUNK_END;

    if (!is_streaming || capture->response.status >= 300
        || !capture->body->len) {
        return NULL;
    }
    sz_response *response = apr_palloc(pool, sizeof(*response));
    sz_buf *body = sz_buf_make(pool, capture->body->len);

    sz_buf_add(body, sz_buf_str(capture->body));
    *response = (sz_response){
        .state = SZ_RESPONSE_PARTIAL,
        .status = capture->response.status,
        .headers = apr_table_clone(pool, capture->response.headers),
        .body = sz_buf_str(body)};
    sz_inflate_response(response,
                        &(sz_body_bounds){.max_body = capture->bounds.max_body},
                        pool);
    return response->body.len ? response : NULL;
}
