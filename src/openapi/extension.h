/* The x-sezzlee member of an operation, less its arguments (see curate.h). For
 * start-up: one thread. */
#ifndef SZ_EXTENSION_H
#define SZ_EXTENSION_H

#include "openapi/operation.h"

/* Check its members, which sz_extension_get() then may trust. Returns 0 when
 * the operation is not to be a tool. */
bool sz_extension_check(sz_operation *operation);

sz_node *sz_extension_get(const sz_operation *operation, const char *key);

#endif
