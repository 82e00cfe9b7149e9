#include "base/secret_digest.h"

#include "apr_general.h"

static sz_digest_key secret_key;

apr_status_t sz_digest_rekey(void)
{
    return apr_generate_random_bytes(secret_key.bytes,
                                     sizeof(secret_key.bytes));
}

sz_digest sz_digest_secret(sz_str bytes)
{
    return sz_digest_of(&secret_key, bytes);
}

static apr_uint64_t shorten(sz_str bytes)
{
    sz_digest digest = sz_digest_secret(bytes);
    apr_uint64_t word;

    memcpy(&word, digest.bytes, sizeof(word));
    return word | 1;
}

apr_uint64_t sz_digest_pair(apr_uint64_t first, apr_uint64_t second)
{
    apr_uint64_t pair[] = {first, second};

    return shorten((sz_str){(const char *)pair, sizeof(pair)});
}

apr_uint64_t sz_digest_text(apr_uint64_t before, const char *text)
{
    return sz_digest_pair(before, shorten(sz_str_of(text)));
}
