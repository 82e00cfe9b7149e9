/* The one writer of JSON structure. Each function appends a member called
 * `key` to the object that `out` is in, or with NULL a bare value, and puts the
 * comma before it. Whoever opens an object closes it; other code only adds
 * members. A key is written as it is, so it needs no escape. */

#ifndef SZ_JSON_PUT_H
#define SZ_JSON_PUT_H

#include "base/buf.h"

/* For a value that other code writes next. */
void sz_put_key(sz_buf *out, const char *key);

/* The same for a key that is somebody's text. Give its value a NULL key. */
void sz_put_name(sz_buf *out, sz_str name);

void sz_put_object(sz_buf *out, const char *key);
void sz_put_array(sz_buf *out, const char *key);

static inline void sz_end_object(sz_buf *out)
{
    sz_buf_putc(out, '}');
}

static inline void sz_end_array(sz_buf *out)
{
    sz_buf_putc(out, ']');
}

/* Nothing for a `text` of NULL. */
void sz_put_text(sz_buf *out, const char *key, const char *text);
void sz_put_str(sz_buf *out, const char *key, sz_str text);
void sz_put_number(sz_buf *out, const char *key, apr_uint64_t number);
void sz_put_bool(sz_buf *out, const char *key, bool is_true);

/* `json` is a valid value or, with no key, a run of members. Nothing for an
 * empty one. */
void sz_put_raw(sz_buf *out, const char *key, sz_str json);

#endif
