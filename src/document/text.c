#include "document/text.h"

#include <stddef.h>

#include "apr_siphash.h"

#include "base/digest.h"
#include "base/json_plain.h"

sz_texts *sz_texts_make(apr_pool_t *pool, apr_pool_t *scratch_pool)
{
    sz_texts *texts = apr_palloc(scratch_pool, sizeof(*texts));

    *texts = (sz_texts){.pool = pool, .known = apr_hash_make(scratch_pool)};
    return texts;
}

sz_text *sz_texts_add(sz_texts *texts, sz_str bytes)
{
    const char *start = bytes.len ? bytes.ptr : "";
    const char *end = start + bytes.len;
    sz_text *text = apr_hash_get(texts->known, start, (apr_ssize_t)bytes.len);

    if (text) {
        return text;
    }
    text = apr_palloc(texts->pool, offsetof(sz_text, bytes) + bytes.len + 1);
    text->digest = apr_siphash24(start, bytes.len, sz_digest_public_key.bytes);
    text->len = (apr_uint32_t)bytes.len;
    text->mark = 0;
    text->is_plain = sz_json_skip_plain(start, end) == end;
    memcpy(text->bytes, start, bytes.len);
    text->bytes[bytes.len] = '\0';
    apr_hash_set(texts->known, text->bytes, (apr_ssize_t)bytes.len, text);
    return text;
}

sz_names sz_texts_keep_list(sz_texts *texts, const apr_array_header_t *list)
{
    apr_size_t count = (apr_size_t)list->nelts;

    return (sz_names){
        apr_pmemdup(texts->pool, list->elts, count * sizeof(const char *)),
        count};
}

apr_uint64_t sz_mix(apr_uint64_t digest, apr_uint64_t value)
{
    const apr_uint64_t golden_ratio = APR_UINT64_C(0x9E3779B97F4A7C15);

    digest = (digest + 1) * golden_ratio;
    digest = ((digest ^ (digest >> 32)) + value) * golden_ratio;
    return digest ^ (digest >> 29);
}
