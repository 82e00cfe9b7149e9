/* Finds what a backend's error message should never have said. Safe from any
 * thread. */
#ifndef SZ_LEAK_H
#define SZ_LEAK_H

#include "compose/compose.h"

/* The caller's credentials, in each form in which a backend may repeat them: an
 * array of sz_str. */
const apr_array_header_t *sz_leak_secrets_of(const sz_request *request,
                                             apr_pool_t *pool);

/* Whether a short text holds a stack frame, an exception's name, a server's
 * file path, a connection string, a token, or one of `secrets`. */
bool sz_leak_is_in(sz_str text, const apr_array_header_t *secrets);

#endif
