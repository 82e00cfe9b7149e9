#include "base/list.h"

void sz_list_add(apr_array_header_t **array, const void *item, apr_pool_t *pool)
{
    if (!*array) {
        *array = apr_array_make(pool, 2, sizeof(void *));
    }
    APR_ARRAY_PUSH(*array, const void *) = item;
}
