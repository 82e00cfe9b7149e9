/* The scopes and roles that a document lists for an operation. Safe from any
 * thread. */
#ifndef SZ_DECLARED_SCOPES_H
#define SZ_DECLARED_SCOPES_H

#include "openapi/tool.h"

/* Equal for tools that must meet the same scopes; "" when there are none. */
const char *sz_security_key(const sz_tool *tool, apr_pool_t *pool);

#endif
