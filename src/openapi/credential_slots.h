/* The parameters that are never arguments, because they say who is calling or
 * how the request travels. For start-up: one thread. */
#ifndef SZ_CREDENTIAL_SLOTS_H
#define SZ_CREDENTIAL_SLOTS_H

#include "openapi/operation.h"

/* The places that the document's security schemes name. */
const struct sz_slots *sz_credential_slots_read(sz_document *document);

/* `in` and `name` are those of a parameter. */
bool sz_credential_slots_own(const sz_api *api, const char *in,
                             const char *name, apr_pool_t *pool);

/* Once the inputs are read: add the query and cookie slots as inputs that are
 * never sent, so that no free-form value can reach them, and take a method
 * override out of the body. */
void sz_credential_slots_close(sz_operation *operation);

#endif
