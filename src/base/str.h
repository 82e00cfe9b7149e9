/* Counted strings that borrow their bytes. They may hold NUL and need not end
 * in one. */
#ifndef SZ_STR_H
#define SZ_STR_H

#include <stdbool.h>
#include <string.h>

#include "apr_pools.h"
#include "apr_strings.h"

#define SZ_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

typedef struct {
    const char *ptr;
    apr_size_t len;
} sz_str;

typedef struct {
    const char *const *items;
    apr_size_t count;
} sz_names;

static inline sz_str sz_str_of(const char *text)
{
    return (sz_str){text, strlen(text)};
}

static inline bool sz_str_equals(sz_str a, sz_str b)
{
    return a.len == b.len && (a.len == 0 || memcmp(a.ptr, b.ptr, a.len) == 0);
}

static inline bool sz_str_is(sz_str str, const char *text)
{
    return sz_str_equals(str, sz_str_of(text));
}

/* A NUL-terminated copy. */
static inline char *sz_str_dup(apr_pool_t *pool, sz_str str)
{
    return apr_pstrmemdup(pool, str.len ? str.ptr : "", str.len);
}

/* For qsort(), on an array of C strings. */
static inline int sz_compare_texts(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

#endif
