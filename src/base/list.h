/* Arrays of pointers in which NULL stands for an empty one. */

#ifndef SZ_LIST_H
#define SZ_LIST_H

#include "apr_tables.h"

/* Add to the array at `array`, which is made when first needed. */
void sz_list_add(apr_array_header_t **array, const void *item,
                 apr_pool_t *pool);

static inline int sz_list_count(const apr_array_header_t *array)
{
    return array ? array->nelts : 0;
}

#endif
