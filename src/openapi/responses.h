/* What an operation answers. A fault there costs only that part of the tool,
 * which can be called without it. For start-up: one thread. */
#ifndef SZ_RESPONSES_H
#define SZ_RESPONSES_H

#include "openapi/operation.h"

/* Set its output, Accept and response headers. */
void sz_responses_read(sz_operation *operation);

#endif
