/* An operation's request body as inputs: one for each field, or one for all of
 * it. For start-up: one thread. */
#ifndef SZ_REQUEST_BODY_H
#define SZ_REQUEST_BODY_H

#include "openapi/operation.h"

/* `parameters` are those that sz_parameters_read() left for the body. */
void sz_request_body_read(sz_operation *operation,
                          const apr_array_header_t *parameters);

#endif
