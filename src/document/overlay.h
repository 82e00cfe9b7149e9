/* The OpenAPI Overlay Specification, 1.0 and 1.1. For start-up: one thread. */
#ifndef SZ_OVERLAY_H
#define SZ_OVERLAY_H

#include "document/loader.h"
#include "document/node.h"

/* `document` after the actions of `overlay`, in the loader's scratch pool;
 * absent when it has stopped the loader. `origin` is that of the directive. */
sz_json sz_overlay_apply(sz_loader *loader, const char *origin,
                         sz_json document, sz_node *overlay);

#endif
