/* The names in a result, which is what `select` needs to know of it. Safe from
 * any thread. */
#ifndef SZ_RETURNS_H
#define SZ_RETURNS_H

#include "base/buf.h"
#include "schema/schema.h"

/* A result with so few fields is taken for a wrapper of its subject. */
#define SZ_MOST_WRAPPER_FIELDS 8

typedef struct {
    apr_array_header_t *fields; /* of const sz_edge *, each name once */
    bool is_list;
} sz_shape;

/* At most `limit` fields of an object, or of the objects in a list, from all of
 * its alternatives. */
sz_shape sz_shape_of(const sz_schema *schema, int limit, apr_pool_t *pool);

/* The branch of an "X or null", else the schema itself. */
const sz_schema *sz_schema_without_null(const sz_schema *schema);

/* Append an outline such as "[{id owner{id login} tags[] user=owner}]", the
 * upper levels first, in about `room` bytes; nothing when the schema does not
 * even tell a type. Unless `is_deep`, only the result and what it wraps are
 * opened. */
void sz_returns_write(sz_buf *out, const sz_schema *schema, apr_size_t room,
                      bool is_deep, apr_pool_t *scratch_pool);

#endif
