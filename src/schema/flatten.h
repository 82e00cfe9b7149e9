/* A base and its subtypes as one object, so that the fields of a body can be a
 * tool's arguments. For start-up: one thread. */
#ifndef SZ_FLATTEN_H
#define SZ_FLATTEN_H

#include "document/document.h"
#include "schema/schema.h"

/* `base` is settled and has a `tag`. Its subtypes' properties become optional
 * ones, whose descriptions say which values of the tag they go with. */
sz_schema *sz_flatten_subtypes(sz_document *document, const sz_schema *base,
                               apr_pool_t *scratch_pool);

#endif
