/* The operations of a Swagger 2.0 or OpenAPI 3 document. For start-up: one
 * thread. */
#ifndef SZ_OPENAPI_H
#define SZ_OPENAPI_H

#include "openapi/operation.h"

/* `base_path` is from sz_path_base(), or NULL. Of `declared`, the name and
 * is_template count. Returns NULL when it has stopped the loader. */
sz_api *sz_openapi_open(sz_document *document, const char *base_path,
                        sz_api_info declared);

/* Add an sz_operation * for each, with its name, method, path, tags and origin.
 * It may have a fault or an exclusion already. */
void sz_openapi_list(const sz_api *api, apr_array_header_t *operations);

/* Read the rest, up to the inputs as the document has them. */
void sz_openapi_read(sz_operation *operation);

#endif
