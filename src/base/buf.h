/* A growing byte buffer that lives as long as its pool. One thread at a time.
 * Like a pool, it ends the process when memory runs out. */
#ifndef SZ_BUF_H
#define SZ_BUF_H

#include "base/str.h"

typedef struct {
    char *data; /* moves as the buffer grows; not NUL-terminated */
    apr_size_t len;
    apr_size_t capacity;
    apr_pool_t *pool;
} sz_buf;

sz_buf *sz_buf_make(apr_pool_t *pool, apr_size_t expected_len);

/* Room for `extra` more bytes, or false if there is no memory for them. For
 * bytes whose number an agent or a backend chooses. */
bool sz_buf_try_reserve(sz_buf *buf, apr_size_t extra);

void sz_buf_grow(sz_buf *buf, apr_size_t extra);

/* Room for `extra` more bytes. Add what was written there to `len`. */
static inline char *sz_buf_reserve(sz_buf *buf, apr_size_t extra)
{
    if (extra > buf->capacity - buf->len) {
        sz_buf_grow(buf, extra);
    }
    return buf->data + buf->len;
}

static inline void sz_buf_add(sz_buf *buf, sz_str bytes)
{
    if (bytes.len) {
        memcpy(sz_buf_reserve(buf, bytes.len), bytes.ptr, bytes.len);
        buf->len += bytes.len;
    }
}

static inline void sz_buf_puts(sz_buf *buf, const char *text)
{
    sz_buf_add(buf, sz_str_of(text));
}

static inline void sz_buf_putc(sz_buf *buf, char byte)
{
    *sz_buf_reserve(buf, 1) = byte;
    buf->len++;
}

void sz_buf_put_number(sz_buf *buf, apr_uint64_t number);

/* Both views hold until the buffer is next written. */
static inline sz_str sz_buf_str(const sz_buf *buf)
{
    return (sz_str){buf->data, buf->len};
}

static inline const char *sz_buf_cstr(sz_buf *buf)
{
    *sz_buf_reserve(buf, 1) = '\0';
    return buf->data;
}

#endif
