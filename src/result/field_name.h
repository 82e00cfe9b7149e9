/* From a backend's name for a field to the agent's. Safe from any thread. */
#ifndef SZ_FIELD_NAME_H
#define SZ_FIELD_NAME_H

#include "openapi/tool.h"

/* `name` is such as "MailAddress" or "items[0].sku". If it starts with one of
 * the tool's arguments, in any backend's spelling, this returns the argument
 * and puts the agent's name in its place. Else NULL. */
const sz_argument *sz_field_name_translate(const sz_tool *tool, sz_str *name,
                                           apr_pool_t *pool);

#endif
