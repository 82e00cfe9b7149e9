/* SezzleeTool. A template becomes a document of one operation, so that one
 * reader serves both. For start-up: one thread. */
#ifndef SZ_CATALOG_TEMPLATE_H
#define SZ_CATALOG_TEMPLATE_H

#include "catalog/catalog.h"
#include "catalog/operation.h"

/* Returns NULL when it has stopped the loader. */
sz_api *sz_template_open(sz_loader *loader, const sz_tool_source *source);

#endif
