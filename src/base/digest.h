/* 128-bit keyed digests (SipHash). With a secret key they stand in for
 * credentials; with sz_digest_public_key they are equal on every machine, but
 * no defence against chosen input. */
#ifndef SZ_DIGEST_H
#define SZ_DIGEST_H

#include "base/buf.h"

typedef struct {
    unsigned char bytes[32];
} sz_digest_key;

typedef struct {
    unsigned char bytes[16];
} sz_digest;

extern const sz_digest_key sz_digest_public_key;

sz_digest sz_digest_of(const sz_digest_key *key, sz_str bytes);

/* Append one of several fields to be digested together, so that no two lists
 * of fields give the same bytes. NULL differs from the empty string. */
void sz_digest_add_field(sz_buf *fields, const char *field);

#endif
