/* What every unit test needs: cmocka, a pool, random numbers and texts. */
#ifndef SZ_TEST_SUPPORT_H
#define SZ_TEST_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "apr_general.h"

#include "base/buf.h"
#include "base/str.h"

#define TEST(name) static void name(void **state __attribute__((unused)))

static apr_pool_t *pool;

static inline int open_pool(void **state)
{
    (void)state;
    return apr_initialize() || apr_pool_create(&pool, NULL);
}

static inline int close_pool(void **state)
{
    (void)state;
    apr_terminate();
    return 0;
}

/* A number below `bound`, from the same sequence on every run. */
static inline apr_size_t random_below(apr_size_t bound)
{
    static uint64_t state = 0x5E221EE;

    state = state * 6364136223846793005U + 1442695040888963407U;
    return (apr_size_t)(state >> 33) % bound;
}

#define RANDOM_OF(array) ((array)[random_below(SZ_COUNT_OF(array))])

/* `count` copies of `format`, with its number for "@" and the next for "^". */
static inline const char *repeat(const char *format, int count)
{
    sz_buf *out = sz_buf_make(pool, 0);

    for (int i = 0; i < count; i++) {
        for (const char *next = format; *next; next++) {
            if (*next == '@' || *next == '^') {
                sz_buf_put_number(out, (apr_uint64_t)i + (*next == '^'));
            }
            else {
                sz_buf_putc(out, *next);
            }
        }
    }
    return sz_buf_cstr(out);
}

#define CAT(...) apr_pstrcat(pool, __VA_ARGS__, NULL)

/* A copy of `text` with a double quote for each `mark`. */
static inline char *with_double_quotes(const char *text, char mark)
{
    char *copy = apr_pstrdup(pool, text);

    for (char *at = copy; (at = strchr(at, mark));) {
        *at = '"';
    }
    return copy;
}

#define assert_str_is(str, text)                                               \
    assert_string_equal(sz_str_dup(pool, (str)), (text))

#endif
