/* Reads an HTTP/1.1 response as httpd writes it, in pieces of any size, and
 * keeps no more of it than a cap. One thread at a time. */
#ifndef SZ_CAPTURE_H
#define SZ_CAPTURE_H

#include "apr_tables.h"

#include "base/str.h"

typedef enum {
    SZ_RESPONSE_WHOLE,
    SZ_RESPONSE_OVER_CAP,
    SZ_RESPONSE_CUT_SHORT,
    SZ_RESPONSE_MISSING, /* no readable status line and headers */
    SZ_RESPONSE_PARTIAL, /* the start of a stream that is still open */
    SZ_RESPONSE_NO_ROOM, /* the gate refused its body */
    SZ_RESPONSE_BUSY     /* the request was not sent */
} sz_response_state;

typedef struct {
    sz_response_state state;
    int status;
    apr_table_t *headers;
    sz_str body;       /* without chunk framing, gzip or deflate */
    apr_uint64_t size; /* over the cap: the body has at least these bytes */

    /* What only the server knows; the capture leaves these zero. */
    bool refused_after_login; /* httpd authenticated the caller, then refused */
    bool refused_encoded_slash; /* the 404 is AllowEncodedSlashes' */
    bool is_from_httpd;         /* no handler or backend chose the status */
    bool reached_no_backend;    /* httpd refused it, or could not connect */
    const char *request_id;     /* finds the call in the logs; may be NULL */
} sz_response;

typedef struct sz_capture sz_capture;

sz_capture *sz_capture_make(const char *method, apr_size_t max_body,
                            apr_pool_t *pool);

/* Asked before the capture holds `more` bytes of a body. */
typedef bool sz_capture_gate(void *baton, apr_size_t more);

void sz_capture_set_gate(sz_capture *capture, sz_capture_gate *may_hold,
                         void *baton);

/* Returns false once nothing more should be read: past the cap, or malformed.
 */
bool sz_capture_feed(sz_capture *capture, sz_str bytes);

/* `broke` says that the server reported a fault while it wrote the body. The
 * response lives in the capture's pool. */
sz_response *sz_capture_finish(sz_capture *capture, bool broke);

/* A copy, in `pool`, of a successful stream as far as it has come. NULL unless
 * a part of a body of no stated length is there. */
const sz_response *sz_capture_so_far(const sz_capture *capture,
                                     apr_pool_t *pool);

#endif
