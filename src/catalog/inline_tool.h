/* SezzleeTool. A template becomes a document of one operation, so that one
 * reader serves both. For start-up: one thread. */
#ifndef SZ_INLINE_TOOL_H
#define SZ_INLINE_TOOL_H

#include "catalog/catalog.h"
#include "openapi/operation.h"

/* Returns NULL when it has stopped the loader. */
sz_api *sz_inline_tool_open(sz_loader *loader, const sz_tool_source *source);

#endif
