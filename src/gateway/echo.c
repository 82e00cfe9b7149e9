#include "gateway/echo.h"

#include "base/list.h"
#include "base/percent.h"
#include "gateway/secret_name.h"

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

/* How many bytes at the start of `text` spell `byte`: as it is, or as a URL or
 * JSON escapes it. */
static apr_size_t spelling_len(sz_str text, unsigned char byte)
{
    static const char *const escapes[] = {"%", "\\u00"};

    for (apr_size_t i = 0; i < SZ_COUNT_OF(escapes); i++) {
        apr_size_t len = strlen(escapes[i]);

        if (sz_ascii_starts(text, escapes[i])
            && sz_percent_value(sz_str_after(text, len)) == byte) {
            return len + 2;
        }
    }
    if (text.len > 1 && *text.ptr == '\\' && text.ptr[1] == (char)byte) {
        return 2;
    }
    return text.len && *text.ptr == (char)byte;
}

/* The length of the echo at the start of `text`, else 0. */
static apr_size_t echo_len(sz_str text, sz_str secret)
{
    apr_size_t done = 0;

    for (apr_size_t i = 0; i < secret.len; i++) {
        apr_size_t len = spelling_len(sz_str_after(text, done),
                                      (unsigned char)secret.ptr[i]);

        if (!len) {
            return 0;
        }
        done += len;
    }
    return done;
}

/* Nobody escapes letters and digits, so an echo is found by its first ones. */
static void mask_in(sz_str text, sz_str secret)
{
    apr_size_t plain_len = 1;
    char *at;

    while (plain_len < secret.len && sz_ascii_is_alnum(secret.ptr[plain_len])) {
        plain_len++;
    }
    while (text.len
           && (at = memmem(text.ptr, text.len, secret.ptr, plain_len))) {
        text = sz_str_after(text, (apr_size_t)(at - text.ptr));
        memset(at, '*', echo_len(text, secret));
        text = sz_str_after(text, 1);
    }
}

static int mask_header(void *secret, const char *name, const char *value)
{
    (void)name;
    mask_in(sz_str_of(value), *(const sz_str *)secret);
    return 1;
}

void sz_echo_mask(const sz_response *response, sz_str secret)
{
    if (secret.len < SHORTEST_SECRET) {
        return;
    }
    while (secret.len && !sz_ascii_is_alnum(*secret.ptr)) {
        secret = sz_str_after(secret, 1);
    }
    if (secret.len >= SHORTEST_SECRET / 2) {
        mask_in(response->body, secret);
        apr_table_do(mask_header, &secret, response->headers, NULL);
    }
}

static bool is_secret(const sz_argument *argument, apr_pool_t *pool)
{
    sz_str name = sz_str_of(argument->wire_name);

    return argument->is_credential || sz_ascii_is(name, "key")
           || sz_name_looks_secret(name, sz_buf_make(pool, 0));
}

void sz_echo_mask_supplied(const sz_call *call, apr_pool_t *pool)
{
    const apr_array_header_t *all = call->request.supplied;

    for (int i = 0; i < sz_list_count(all); i++) {
        const sz_supplied *supplied = APR_ARRAY_IDX(all, i, sz_supplied *);

        if (supplied->value.type == SZ_JSON_STRING
            && is_secret(supplied->argument, pool)) {
            sz_str value = sz_json_string(pool, supplied->value);

            sz_echo_mask(call->response, value);
            sz_echo_mask(call->response,
                         sz_secret_part(sz_str_dup(pool, value)));
        }
    }
}
