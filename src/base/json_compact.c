#include "base/json_compact.h"

#include "base/ascii.h"
#include "base/buf.h"

/* The end of the JSON string that starts at `at`. */
static const char *end_of_string(const char *at, const char *end)
{
    while ((at = memchr(at + 1, '"', (apr_size_t)(end - at - 1)))) {
        const char *escapes = at;

        while (escapes[-1] == '\\') {
            escapes--;
        }
        if ((at - escapes) % 2 == 0) {
            return at + 1;
        }
    }
    return end;
}

sz_str sz_json_compact(sz_str json, apr_pool_t *pool)
{
    if (!sz_str_has(json, '\n')) {
        return json;
    }
    sz_buf *out = sz_buf_make(pool, json.len);
    char *to = out->data;

    for (const char *at = json.ptr, *end = at + json.len; at < end;) {
        if (*at == '"') {
            apr_size_t len = (apr_size_t)(end_of_string(at, end) - at);

            memcpy(to, at, len);
            to += len;
            at += len;
        }
        else {
            *to = *at++;
            to += *to > ' ';
        }
    }
    return (sz_str){out->data, (apr_size_t)(to - out->data)};
}
