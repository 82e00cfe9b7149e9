#include "base/pooled_json.h"

static apr_status_t release(void *value)
{
    json_decref(value);
    return APR_SUCCESS;
}

json_t *sz_pooled_json(json_t *value, apr_pool_t *pool)
{
    apr_pool_cleanup_register(pool, value, release, apr_pool_cleanup_null);
    return value;
}

json_t *sz_pooled_json_parse(sz_str text, json_error_t *error, apr_pool_t *pool)
{
    return sz_pooled_json(json_loadb(text.ptr, text.len, 0, error), pool);
}

const char *sz_pooled_json_dump(const json_t *value, size_t flags,
                                apr_pool_t *pool)
{
    size_t len = json_dumpb(value, NULL, 0, flags);
    char *text = apr_pcalloc(pool, len + 1);

    json_dumpb(value, text, len, flags);
    return text;
}

json_t *sz_pooled_json_texts(const apr_array_header_t *texts, apr_pool_t *pool)
{
    json_t *array = sz_pooled_json(json_array(), pool);

    for (int i = 0; i < texts->nelts; i++) {
        json_array_append_new(
            array, json_string(APR_ARRAY_IDX(texts, i, const char *)));
    }
    return array;
}
