#include "base/digest.h"

#include "apr_siphash.h"

/* The halves differ, or both halves of a digest would be equal. */
const sz_digest_key sz_digest_public_key = {{1}};

sz_digest sz_digest_of(const sz_digest_key *key, sz_str bytes)
{
    const char *start = bytes.len ? bytes.ptr : "";
    sz_digest digest;

    apr_siphash24_auth(digest.bytes, start, bytes.len, key->bytes);
    apr_siphash24_auth(digest.bytes + APR_SIPHASH_DSIZE, start, bytes.len,
                       key->bytes + APR_SIPHASH_KSIZE);
    return digest;
}

void sz_digest_add_field(sz_buf *fields, const char *field)
{
    sz_buf_putc(fields, field ? '+' : '-');
    if (field) {
        sz_buf_add(fields, (sz_str){field, strlen(field) + 1});
    }
}
