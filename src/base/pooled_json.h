/* jansson values that live as long as a pool, for JSON that the module itself
 * composes or reads off the hot path. One thread at a time. */
#ifndef SZ_POOLED_JSON_H
#define SZ_POOLED_JSON_H

#include <jansson.h>

#include "apr_tables.h"

#include "base/str.h"

/* Hands the reference to `pool`, and returns `value`, which may be NULL. */
json_t *sz_pooled_json(json_t *value, apr_pool_t *pool);

/* NULL when `text` is not a JSON object or array. `error` may be NULL. */
json_t *sz_pooled_json_parse(sz_str text, json_error_t *error,
                             apr_pool_t *pool);

/* The text of `value`, with jansson's `flags`, such as JSON_COMPACT. */
const char *sz_pooled_json_dump(const json_t *value, size_t flags,
                                apr_pool_t *pool);

/* An array of the UTF-8 texts in an array of const char *. */
json_t *sz_pooled_json_texts(const apr_array_header_t *texts, apr_pool_t *pool);

#endif
