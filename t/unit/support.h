/* What every unit test needs: cmocka, a pool and seeded random numbers. */
#ifndef SZ_TEST_SUPPORT_H
#define SZ_TEST_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "apr_general.h"

#include "base/str.h"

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

#define assert_str_is(str, text)                                               \
    assert_string_equal(sz_str_dup(pool, (str)), (text))

#endif
