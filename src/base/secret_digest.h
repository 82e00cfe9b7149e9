/* Digests under a key that only this server knows, and that each reading of
 * the configuration replaces. Safe from any thread once the key is chosen. */

#ifndef SZ_SECRET_DIGEST_H
#define SZ_SECRET_DIGEST_H

#include "base/digest.h"

/* Choose the secret key of the digests below. */
apr_status_t sz_digest_rekey(void);

sz_digest sz_digest_secret(sz_str bytes);

/* A digest of `text` after what `before` digests. Never 0. */
apr_uint64_t sz_digest_text(apr_uint64_t before, const char *text);
apr_uint64_t sz_digest_pair(apr_uint64_t first, apr_uint64_t second);

#endif
