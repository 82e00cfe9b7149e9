/* Telling a GraphQL request, whose failure comes with status 200. Safe from any
 * thread. */
#ifndef SZ_GRAPHQL_H
#define SZ_GRAPHQL_H

#include "openapi/tool.h"

/* By its path, its media types, or the constant in its `query`. */
bool sz_is_graphql(const sz_tool *tool);

#endif
