/* The keywords of a schema that every common client takes in a tool list. What
 * they refuse is told in the description. Safe from any thread. */
#ifndef SZ_PORTABLE_H
#define SZ_PORTABLE_H

#include "base/buf.h"
#include "schema/schema.h"

/* A mask of types with one bit for each name: "number" includes "integer". */
static inline unsigned sz_distinct_types(unsigned types)
{
    return types & SZ_JSON_NUMBER ? types & ~(unsigned)SZ_JSON_INTEGER : types;
}

/* Its alternatives, if each tells a type; else none. */
sz_edges sz_portable_branches(const sz_schema *schema);

/* The types to list it under, one at a time; 0 when it admits anything, or its
 * branches say it all. */
unsigned sz_portable_types(const sz_schema *schema);

/* The `description` member, when there is anything to tell. It is put together
 * in `text`. */
void sz_portable_put_description(sz_buf *out, const sz_edge *use, sz_buf *text);

/* The members that constrain a value of the one `type`. */
void sz_portable_put_constraints(sz_buf *out, const sz_schema *schema,
                                 sz_json_type type, apr_pool_t *scratch_pool);

#endif
