/* Which of a caller's headers go with a call. Safe from any thread. */
#ifndef SZ_HEADERS_H
#define SZ_HEADERS_H

#include <stdbool.h>

#include "apr_tables.h"

/* Marks every call, so that an endpoint can refuse one that is proxied back
 * to it. */
#define SZ_HOP_HEADER "Sezzlee-Hop"

/* False for a header that describes the MCP message or its connection. */
bool sz_header_is_forwarded(const char *name);

/* The forwarded ones of `received`, and a Connection that names only such. It
 * borrows their texts. */
apr_table_t *sz_headers_to_forward(const apr_table_t *received,
                                   apr_pool_t *pool);

#endif
