/* Finds what a backend's error message should never have said. Safe from any
 * thread. */
#ifndef SZ_LEAK_H
#define SZ_LEAK_H

#include "apr_tables.h"

#include "base/str.h"

/* Whether a short text holds a stack frame, an exception's name, a server's
 * file path, a connection string, a token, or a credential from `headers`. */
bool sz_leak_is_in(sz_str text, const apr_table_t *headers);

#endif
