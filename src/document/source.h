/* A file of JSON or YAML, read as JSON. For start-up: one thread. */
#ifndef SZ_SOURCE_H
#define SZ_SOURCE_H

#include "base/json.h"
#include "document/loader.h"

/* Of a document, with all its files. */
#define SZ_LARGEST_DOCUMENT_MIB 256
#define SZ_LARGEST_DOCUMENT ((apr_size_t)SZ_LARGEST_DOCUMENT_MIB << 20)

/* The value, in the loader's scratch pool; absent when it has stopped the
 * loader. `size` counts the document's bytes so far. */
sz_json sz_source_read(sz_loader *loader, const char *origin, const char *path,
                       apr_size_t *size);

#endif
