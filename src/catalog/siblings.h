/* The operations that a path value could address in place of its own: with
 * "export" for its id, /users/{id} is /users/export. Found at start-up, then
 * safe from any thread. */
#ifndef SZ_SIBLINGS_H
#define SZ_SIBLINGS_H

#include "apr_tables.h"

#include "document/loader.h"
#include "openapi/tool.h"

/* Around a value whose slashes its own route would take. The variable that a
 * sibling has in the same place may take them too. */
#define SZ_SIBLINGS_VALUE_START '\4'
#define SZ_SIBLINGS_VALUE_END '\5'

/* Set the `siblings` of each tool. `operations` is of sz_operation *: all that
 * the documents list, whether they become tools or not. */
void sz_siblings_find(sz_loader *loader, const apr_array_header_t *operations);

/* Whether a common router could give this encoded path to a sibling: one that
 * matches it, and does not match every path of the tool. `has_semicolon` tells
 * that a value has one. */
bool sz_siblings_claim(const sz_tool *tool, sz_str path, bool has_semicolon,
                       apr_pool_t *pool);

#endif
