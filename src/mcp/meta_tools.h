/* The meta-tools' definitions, and the check of their own arguments. */
#ifndef SZ_MCP_META_TOOLS_H
#define SZ_MCP_META_TOOLS_H

#include "base/answer.h"
#include "base/json.h"
#include "mcp/service.h"

/* Each member is of the type that its definition states, or absent. */
typedef struct {
    sz_json query;
    sz_json limit;
    sz_json tags;
    sz_json detail;
    sz_json name;
    sz_json arguments;
    sz_json version;
    sz_json handle;
    sz_json path;
    sz_json select;
    sz_json offset;
} sz_meta_arguments;

/* Its entry in tools/list. */
const char *sz_meta_tool_definition(sz_meta_tool meta_tool);

/* `object` is an object or absent. Anything but SZ_OK leaves the error in
 * `answer`. */
sz_outcome sz_meta_arguments_read(sz_meta_arguments *arguments,
                                  sz_meta_tool meta_tool, sz_json object,
                                  sz_answer *answer, apr_pool_t *pool);

/* The answer for a tool that is hidden or does not exist. */
void sz_meta_unknown_tool(sz_answer *answer, sz_str name, apr_pool_t *pool);

#endif
