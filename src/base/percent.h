/* Percent-encoding. Safe from any thread. */
#ifndef SZ_PERCENT_H
#define SZ_PERCENT_H

#include "base/buf.h"

/* The byte for which the text after a '%' stands, else -1. */
int sz_percent_value(sz_str text);

/* Encode all but unreserved characters and those in `kept`. A '%' in `kept`
 * keeps only one that starts a %XX. */
void sz_percent_encode(sz_buf *out, sz_str text, const char *kept);

/* The bytes of one name or value of a urlencoded form. */
sz_str sz_percent_decode_form(sz_str text, apr_pool_t *pool);

/* `text` as it is when it has a bad escape, or one for NUL. */
const char *sz_percent_decode(const char *text, apr_pool_t *pool);

/* The byte at *at, decoded as often as it can be, since each proxy on the way
 * may decode once: under NoDecode, mod_proxy passes %252F on as %2F. Leaves *at
 * on the last byte that it read. */
int sz_percent_take_decoded(sz_str text, apr_size_t *at);

/* Whether `byte` is among those so decoded. */
bool sz_percent_has_decoded(sz_str text, char byte);

/* Whether some backend could find the path segment "." or ".." in `text`. */
bool sz_percent_has_dot_segment(sz_str text);

#endif
