/* Text written into JSON. Safe from any thread. */
#ifndef SZ_JSON_WRITE_H
#define SZ_JSON_WRITE_H

#include "base/buf.h"

/* The inside of a JSON string. Bytes that are not UTF-8 become U+FFFD. */
void sz_json_write_escaped(sz_buf *out, sz_str text);

/* The same between quotes. */
void sz_json_write_string(sz_buf *out, sz_str text);

/* Append "/" and `name`, escaped, to a JSON Pointer. */
void sz_json_write_pointer_token(sz_buf *pointer, sz_str name);

/* `bytes` in base64, between quotes. */
void sz_json_write_base64(sz_buf *out, sz_str bytes);

static inline apr_size_t sz_base64_len(apr_size_t len)
{
    return (len + 2) / 3 * 4;
}

/* The JSON Schema names of a mask of types. "number" includes "integer". */
void sz_json_write_type_names(sz_buf *out, unsigned types,
                              const char *separator);

#endif
