#include "base/buf.h"

#include <stdlib.h>

/* Small buffers come from the pool, which is fastest. A pool cannot take back
 * what a buffer outgrows, so large ones live on the heap. */
#define LARGEST_IN_POOL 32768

static apr_status_t free_data(void *baton)
{
    sz_buf *buf = baton;

    free(buf->data);
    return APR_SUCCESS;
}

static void set_capacity(sz_buf *buf, apr_size_t capacity)
{
    char *data;

    if (buf->on_heap) {
        data = realloc(buf->data, capacity);
    }
    else {
        buf->on_heap = capacity > LARGEST_IN_POOL;
        data =
            buf->on_heap ? malloc(capacity) : apr_palloc(buf->pool, capacity);
        if (data && buf->len) {
            memcpy(data, buf->data, buf->len);
        }
        if (buf->on_heap) {
            apr_pool_cleanup_register(buf->pool, buf, free_data,
                                      apr_pool_cleanup_null);
        }
    }
    if (!data) {
        abort();
    }
    buf->data = data;
    buf->capacity = capacity;
}

sz_buf *sz_buf_make(apr_pool_t *pool, apr_size_t expected_len)
{
    sz_buf *buf = apr_palloc(pool, sizeof(*buf));

    *buf = (sz_buf){.pool = pool};
    set_capacity(buf, expected_len > 32 ? expected_len : 32);
    return buf;
}

void sz_buf_grow(sz_buf *buf, apr_size_t extra)
{
    apr_size_t needed;

    if (__builtin_add_overflow(buf->len, extra, &needed)) {
        abort();
    }
    set_capacity(buf, needed > buf->capacity * 2 ? needed : buf->capacity * 2);
}

void sz_buf_put_number(sz_buf *buf, apr_uint64_t number)
{
    char digits[20];
    apr_size_t first = sizeof(digits);

    do {
        digits[--first] = (char)('0' + number % 10);
        number /= 10;
    } while (number);
    sz_buf_add(buf, (sz_str){digits + first, sizeof(digits) - first});
}
