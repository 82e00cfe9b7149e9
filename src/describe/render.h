/* A schema of the shared graph as JSON text. Safe from any thread. */
#ifndef SZ_RENDER_H
#define SZ_RENDER_H

#include "base/buf.h"
#include "schema/schema.h"

/* Each function appends at most `room` bytes. One that returns false found that
 * too little, and has left `out` as it was. */

/* All of it. References are inlined; cycles stay under $defs, and so does
 * everything that has a name when inlining takes too much room. */
bool sz_render_whole(sz_buf *out, const sz_edge *root, apr_size_t room,
                     apr_pool_t *scratch_pool);

/* All of it, with no $ref. Fails for a schema with a cycle. */
bool sz_render_inline(sz_buf *out, const sz_edge *root, apr_size_t room);

/* As many levels as fit, with no $ref. Below them, and where a schema is
 * within itself, only the type stays: it admits all that the whole does. */
bool sz_render_levels(sz_buf *out, const sz_edge *root, apr_size_t room);

/* An object's properties with nothing but their types: those that fit, the
 * required ones first. Needs room for an object without any. */
void sz_render_outline(sz_buf *out, const sz_schema *object, apr_size_t room);

#endif
