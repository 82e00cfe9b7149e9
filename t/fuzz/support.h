/* What every fuzz target needs: a pool, and a check that ends the run. */
#ifndef SZ_FUZZ_SUPPORT_H
#define SZ_FUZZ_SUPPORT_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include <sanitizer/lsan_interface.h>

#include "apr_general.h"

#include "base/answer.h"
#include "base/json.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void fuzz_require(int holds, const char *claim, int line)
{
    if (!holds) {
        fprintf(stderr, "line %d: not true: %s\n", line, claim);
        abort();
    }
}

#define REQUIRE(claim) fuzz_require(!!(claim), #claim, __LINE__)

/* A pool that lasts for the whole run. */
static inline apr_pool_t *fuzz_lasting_pool(void)
{
    static apr_pool_t *pool;

    if (!pool) {
        REQUIRE(apr_initialize() == APR_SUCCESS);
        REQUIRE(apr_pool_create(&pool, NULL) == APR_SUCCESS);
    }
    return pool;
}

/* A pool for one input, which the target destroys. */
static inline apr_pool_t *fuzz_pool(void)
{
    apr_pool_t *pool;

    REQUIRE(apr_pool_create(&pool, fuzz_lasting_pool()) == APR_SUCCESS);
    return pool;
}

/* Take the bytes up to the next line break off `input`. */
static inline sz_str fuzz_take_line(sz_str *input)
{
    const char *end = memchr(input->ptr, '\n', input->len);
    sz_str line = {input->ptr,
                   end ? (apr_size_t)(end - input->ptr) : input->len};
    apr_size_t taken = line.len + (end != NULL);

    *input = (sz_str){input->ptr + taken, input->len - taken};
    return line;
}

/* An answer adds a level to a body that may be at the parser's limit. */
static inline int fuzz_is_object(sz_str text, apr_pool_t *pool)
{
    sz_json_error error = {.cause = ""};

    return sz_json_parse(pool, text, &error).type == SZ_JSON_OBJECT
           || strstr(error.cause, "nesting");
}

static inline apr_status_t fuzz_free(void *block)
{
    free(block);
    return APR_SUCCESS;
}

/* The linker sends the project's calls of apr_palloc() here. Inside a pool's
 * large blocks, AddressSanitizer would miss a small overrun. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
void *__wrap_apr_palloc(apr_pool_t *pool, apr_size_t size)
    __attribute__((visibility("default")));
void *__wrap_apr_palloc(apr_pool_t *pool, apr_size_t size)
/* NOLINTEND(bugprone-reserved-identifier) */
{
    void *block = malloc(size);

    /* LeakSanitizer cannot follow pointers through APR's mapped blocks. */
    if (pool == fuzz_lasting_pool()) {
        __lsan_ignore_object(block);
    }
    apr_pool_cleanup_register(pool, block, fuzz_free, apr_pool_cleanup_null);
    return block;
}

#endif
