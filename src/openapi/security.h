/* What a document says of credentials. For start-up: one thread. */
#ifndef SZ_SECURITY_H
#define SZ_SECURITY_H

#include "openapi/operation.h"

void sz_security_read_schemes(sz_api_info *info, sz_document *document);

/* Set its tool's security and credentials. */
void sz_security_read(sz_operation *operation);

#endif
