#include "base/buf.h"

#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* Small buffers come from the pool, which is fastest. A pool cannot take back
 * what a buffer outgrows, so large ones live on the heap. */
#define LARGEST_IN_POOL 32768

/* malloc keeps the pages of a freed block for that thread's next one, outside
 * MaxMemFree. That is quick, and harmless up to this size. */
#define LARGEST_KEPT ((apr_size_t)320 << 10)

static void give_back_pages(char *data, apr_size_t size)
{
    apr_size_t page = (apr_size_t)sysconf(_SC_PAGESIZE);
    apr_size_t to_first_page = (page - (uintptr_t)data % page) % page;

    madvise(data + to_first_page, (size - to_first_page) / page * page,
            MADV_DONTNEED);
}

static apr_status_t free_data(void *baton)
{
    const sz_buf *buf = baton;

    if (buf->capacity > LARGEST_KEPT) {
        give_back_pages(buf->data, buf->capacity);
    }
    free(buf->data);
    return APR_SUCCESS;
}

static bool set_capacity(sz_buf *buf, apr_size_t capacity)
{
    bool was_on_heap = buf->capacity > LARGEST_IN_POOL;
    bool is_on_heap = capacity > LARGEST_IN_POOL;
    char *data =
        is_on_heap ? malloc(capacity) : apr_palloc(buf->pool, capacity);

    if (!data) {
        return false;
    }
    if (buf->len) {
        memcpy(data, buf->data, buf->len);
    }
    if (was_on_heap) {
        free_data(buf);
    }
    else if (is_on_heap) {
        apr_pool_cleanup_register(buf->pool, buf, free_data,
                                  apr_pool_cleanup_null);
    }
    buf->data = data;
    buf->capacity = capacity;
    return true;
}

sz_buf *sz_buf_make(apr_pool_t *pool, apr_size_t expected_len)
{
    sz_buf *buf = apr_palloc(pool, sizeof(*buf));

    *buf = (sz_buf){.pool = pool};
    if (!set_capacity(buf, expected_len > 32 ? expected_len : 32)) {
        abort();
    }
    return buf;
}

bool sz_buf_try_reserve(sz_buf *buf, apr_size_t extra)
{
    apr_size_t doubled = buf->capacity * 2;
    apr_size_t needed;

    if (__builtin_add_overflow(buf->len, extra, &needed)) {
        return false;
    }
    return needed <= buf->capacity
           || set_capacity(buf, needed > doubled ? needed : doubled);
}

void sz_buf_grow(sz_buf *buf, apr_size_t extra)
{
    if (!sz_buf_try_reserve(buf, extra)) {
        abort();
    }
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
