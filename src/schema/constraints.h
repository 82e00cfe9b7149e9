/* The keywords of a schema that hold no other schema, from any OpenAPI dialect
 * into valid JSON Schema 2020-12. A value that is not valid there is left out.
 * For start-up: one thread. */
#ifndef SZ_CONSTRAINTS_H
#define SZ_CONSTRAINTS_H

#include "schema/parts.h"
#include "schema/schema.h"

/* Set the types, constraints and flags of `schema`, which keeps the tightest
 * of what its parts say. `staging` is overwritten. */
void sz_constraints_read(sz_schema *schema, const sz_parts *parts,
                         bool is_nullable, sz_buf *staging);

/* The enum of an array schema that no array could match, or NULL. Documents put
 * the values of the items there. */
sz_node *sz_constraints_enum_of_items(const sz_schema *schema,
                                      const sz_parts *parts);

#endif
