/* Text written into JSON. */
#ifndef SZ_BASE_JSON_WRITE_H
#define SZ_BASE_JSON_WRITE_H

#include "base/buf.h"

/* The inside of a JSON string. Bytes that are not UTF-8 become U+FFFD. */
void sz_json_write_escaped(sz_buf *out, sz_str text);

/* The same between quotes. */
void sz_json_write_string(sz_buf *out, sz_str text);

/* Append "/" and `name`, escaped, to a JSON Pointer. */
void sz_json_write_pointer_token(sz_buf *pointer, sz_str name);

#endif
