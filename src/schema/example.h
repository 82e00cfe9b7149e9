/* The examples of a document, in every dialect's form. For start-up, but for
 * sz_example_worth_showing(), which is safe from any thread. */
#ifndef SZ_EXAMPLE_H
#define SZ_EXAMPLE_H

#include "document/document.h"
#include "schema/schema.h"

/* The first example of a schema, parameter or media type; or NULL. */
sz_node *sz_example_find(sz_document *document, sz_node *owner);

/* `example` as compact JSON; NULL when it is absent or too long. */
const sz_text *sz_example_keep(sz_document *document, sz_node *example);

/* Give the members of an object's example to those of its properties, among
 * `edges`, that have none. */
void sz_example_share_out(sz_document *document, sz_node *example,
                          apr_array_header_t *edges);

/* Give `edge` the example of `owner`, its parameter or media type. */
void sz_example_attach(sz_document *document, sz_edge *edge, sz_node *owner,
                       apr_pool_t *scratch_pool);

/* Its example, where the schema alone does not tell the form; else NULL. */
const sz_text *sz_example_worth_showing(const sz_edge *edge);

#endif
