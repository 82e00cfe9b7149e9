/* The scopes and roles that documents list for their operations, as Require
 * rules: SezzleeSecurity. Written while the configuration is read, then safe
 * from any thread. */
#ifndef SZ_SECURITY_H
#define SZ_SECURITY_H

#include "httpd/config.h"
#include "visibility/sections/require_tree.h"

/* Of a SezzleeSecurity line with from=, for one API. */
struct sz_scope_source {
    const char *line; /* "file:line: SezzleeSecurity ..." */
    const char *path;
    const char *pointer;
    const char *api; /* its name, or NULL */
};

/* Equal for tools that must meet the same scopes; "" when there are none. */
const char *sz_security_key(const sz_tool *tool, apr_pool_t *pool);

#endif
