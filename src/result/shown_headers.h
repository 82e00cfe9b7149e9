/* What an agent is told of a response's headers. Safe from any thread. */
#ifndef SZ_SHOWN_HEADERS_H
#define SZ_SHOWN_HEADERS_H

#include "apr_tables.h"

#include "base/buf.h"

/* Add "fileName", "location" and "headers", each where there is one, to the
 * object that `out` is in. `declared` are those that the document names. */
void sz_shown_headers_put(sz_buf *out, const apr_table_t *headers,
                          sz_names declared);

#endif
