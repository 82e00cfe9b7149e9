#include "store/redis_bulk.h"

#include <errno.h>
#include <sys/socket.h>

#define LINE_END "\r\n"

static bool send_all(const redisContext *connection, sz_str bytes, int flags)
{
    while (bytes.len) {
        ssize_t sent =
            send(connection->fd, bytes.ptr, bytes.len, flags | MSG_NOSIGNAL);

        if (sent < 0 && errno != EINTR) {
            return false;
        }
        if (sent > 0) {
            bytes = (sz_str){bytes.ptr + sent, bytes.len - (apr_size_t)sent};
        }
    }
    return true;
}

static bool receive_all(const redisContext *connection, char *to,
                        apr_size_t len, int flags)
{
    for (apr_size_t done = 0; done < len;) {
        ssize_t got = recv(connection->fd, to + done, len - done, flags);

        if (got == 0) {
            errno = ECONNRESET;
        }
        if (got <= 0 && errno != EINTR) {
            return false;
        }
        done += got > 0 ? (apr_size_t)got : 0;
    }
    return true;
}

static void put_length(sz_buf *out, char type, apr_size_t len)
{
    sz_buf_putc(out, type);
    sz_buf_put_number(out, len);
    sz_buf_puts(out, LINE_END);
}

bool sz_redis_bulk_send(redisContext *connection, sz_names words,
                        const char *prefix, sz_str bytes, apr_pool_t *pool)
{
    sz_buf *head = sz_buf_make(pool, 256);

    put_length(head, '*', words.count + 1);
    for (apr_size_t i = 0; i < words.count; i++) {
        put_length(head, '$', strlen(words.items[i]));
        sz_buf_puts(head, words.items[i]);
        sz_buf_puts(head, LINE_END);
    }
    put_length(head, '$', strlen(prefix) + bytes.len);
    sz_buf_puts(head, prefix);
    return send_all(connection, sz_buf_str(head), MSG_MORE)
           && send_all(connection, bytes, MSG_MORE)
           && send_all(connection, sz_str_of(LINE_END), 0);
}

bool sz_redis_bulk_open(redisContext *connection, bool *is_string,
                        apr_int64_t *len)
{
    char line[24] = "";

    if (!receive_all(connection, line, 1, MSG_PEEK)) {
        return false;
    }
    *is_string = line[0] == '$';
    if (!*is_string) {
        return true;
    }
    for (apr_size_t at = 0; at < sizeof(line) - 1; at++) {
        if (!receive_all(connection, line + at, 1, 0)) {
            return false;
        }
        if (line[at] == '\n') {
            *len = apr_atoi64(line + 1);
            return true;
        }
    }
    errno = EPROTO;
    return false;
}

bool sz_redis_bulk_read(redisContext *connection, sz_buf *out, apr_size_t len)
{
    char line_end[sizeof(LINE_END) - 1];

    if (!receive_all(connection, sz_buf_reserve(out, len), len, 0)) {
        return false;
    }
    out->len += len;
    return receive_all(connection, line_end, sizeof(line_end), 0);
}
