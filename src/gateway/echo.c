#include "gateway/echo.h"

#include "base/percent.h"

#define SHORTEST_SECRET 8

sz_str sz_secret_part(const char *value)
{
    sz_str longest = {"", 0};

    while (*(value += strspn(value, " ;=,\""))) {
        sz_str word = {value, strcspn(value, " ;=,\"")};

        if (word.len >= SHORTEST_SECRET && word.len > longest.len) {
            longest = word;
        }
        value += word.len;
    }
    return longest;
}

static void mask_in(sz_str text, sz_str secret)
{
    const char *end = text.ptr + text.len;

    for (char *at = (char *)text.ptr;
         (at = memmem(at, (apr_size_t)(end - at), secret.ptr, secret.len));
         at += secret.len) {
        memset(at, '*', secret.len);
    }
}

static int mask_header(void *secret, const char *name, const char *value)
{
    (void)name;
    mask_in(sz_str_of(value), *(const sz_str *)secret);
    return 1;
}

static void mask_spelling(const sz_response *response, sz_str secret)
{
    if (response->body.len) {
        mask_in(response->body, secret);
    }
    apr_table_do(mask_header, &secret, response->headers, NULL);
}

void sz_echo_mask(const sz_response *response, const char *secret,
                  apr_pool_t *pool)
{
    sz_str plain = sz_str_of(secret);
    sz_buf *other = sz_buf_make(pool, 3 * plain.len);

    mask_spelling(response, plain);

    sz_percent_encode(other, plain, "");
    if (other->len == plain.len) {
        return;
    }
    mask_spelling(response, sz_buf_str(other));

    /* As PHP writes it in JSON. */
    other->len = 0;
    for (; *secret; secret++) {
        sz_buf_puts(other, *secret == '/' ? "\\" : "");
        sz_buf_putc(other, *secret);
    }
    mask_spelling(response, sz_buf_str(other));
}
