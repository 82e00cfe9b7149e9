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
    SZ_RESPONSE_MISSING /* no readable status line and headers */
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
    const char *request_id;     /* finds the call in the logs; may be NULL */
} sz_response;

typedef struct sz_capture sz_capture;

sz_capture *sz_capture_make(const char *method, apr_size_t max_body,
                            apr_pool_t *pool);

/* Returns false once nothing more should be read: past the cap, or malformed.
 */
bool sz_capture_feed(sz_capture *capture, sz_str bytes);

/* `broke` says that the server reported a fault while it wrote the body. The
 * response lives in the capture's pool. */
sz_response *sz_capture_finish(sz_capture *capture, int broke);

#endif
