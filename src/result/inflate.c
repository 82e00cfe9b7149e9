#include "result/inflate.h"

#define ZLIB_CONST
#include <zlib.h>

#include "base/ascii.h"
#include "base/buf.h"

#define STEP_BYTES 16384
#define GZIP_OR_ZLIB (MAX_WBITS + 32)
#define BARE_DEFLATE (-MAX_WBITS)

static sz_response_state inflate_all(sz_buf *out, sz_str packed, int format,
                                     const sz_body_bounds *bounds)
{
    z_stream stream = {.next_in = (const Bytef *)packed.ptr,
                       .avail_in = (uInt)packed.len};
    int status = inflateInit2(&stream, format);
    char step[STEP_BYTES];

    out->len = 0;
    while (status == Z_OK) {
        stream.next_out = (Bytef *)step;
        stream.avail_out = sizeof(step);
        status = inflate(&stream, Z_NO_FLUSH);

        sz_str bytes = {step, sizeof(step) - stream.avail_out};
        if (bytes.len > bounds->max_body - out->len) {
            inflateEnd(&stream);
            return SZ_RESPONSE_OVER_CAP;
        }
        if (!sz_body_make_room(bounds, out, bytes.len)) {
            inflateEnd(&stream);
            return SZ_RESPONSE_NO_ROOM;
        }
        sz_buf_add(out, bytes);
        /* gzip allows several members in a row. */
        if (status == Z_STREAM_END && stream.avail_in) {
            status = inflateReset(&stream);
        }
    }
    inflateEnd(&stream);
    return status == Z_STREAM_END ? SZ_RESPONSE_WHOLE : SZ_RESPONSE_CUT_SHORT;
}

void sz_inflate_response(sz_response *response, const sz_body_bounds *bounds,
                         apr_pool_t *pool)
{
    static const char *const known[] = {"gzip", "x-gzip", "deflate"};
    static const char *const none[] = {"identity", "none", "UTF-8"};
    const char *header =
        apr_table_getm(pool, response->headers, "Content-Encoding");

    if (!header) {
        return;
    }
    sz_str coding = sz_str_of(header);

    if (response->body.len && SZ_ASCII_IS_AMONG(coding, known)) {
        sz_buf *out = sz_buf_make(pool, STEP_BYTES);
        sz_response_state state =
            inflate_all(out, response->body, GZIP_OR_ZLIB, bounds);

        /* Some servers leave out the zlib wrapper that "deflate" calls for. */
        if (state == SZ_RESPONSE_CUT_SHORT && !out->len
            && sz_ascii_is(coding, "deflate")) {
            state = inflate_all(out, response->body, BARE_DEFLATE, bounds);
        }
        bool is_usable = state == SZ_RESPONSE_WHOLE
                         || (state == SZ_RESPONSE_CUT_SHORT
                             && response->state == SZ_RESPONSE_PARTIAL);

        response->state = is_usable ? response->state : state;
        response->size = state == SZ_RESPONSE_OVER_CAP
                             ? (apr_uint64_t)bounds->max_body + 1
                             : out->len;
        response->body = is_usable ? sz_buf_str(out) : (sz_str){0};
    }
    else if (response->body.len && coding.len
             && !SZ_ASCII_IS_AMONG(coding, none)) {
        return;
    }
    apr_table_unset(response->headers, "Content-Encoding");
}
