/* The examples of a document, in every dialect's form. For start-up: one
 * thread. */
#ifndef SZ_EXAMPLE_H
#define SZ_EXAMPLE_H

#include "document/document.h"

/* Longer ones cost an agent more than they tell it. */
#define SZ_LONGEST_EXAMPLE 2048

/* The first example of a schema, parameter or media type, as compact JSON.
 * NULL when it has none that is short enough. */
const sz_text *sz_example_of(sz_document *document, sz_node *owner);

#endif
