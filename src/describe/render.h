/* A schema of the shared graph as JSON text. Safe from any thread. */
#ifndef SZ_RENDER_H
#define SZ_RENDER_H

#include "base/buf.h"
#include "schema/schema.h"

typedef enum {
    SZ_RENDER_EXACT,
    /* Descriptions are cut to their start. Titles, and length limits of
     * thousands of characters, are left out. */
    SZ_RENDER_TERSE,
    /* What every common client takes in a tool list, with no $ref. It admits
     * all that the exact form does. */
    SZ_RENDER_PORTABLE
} sz_rendering;

/* Each function appends at most `room` bytes. One that returns false found that
 * too little, and has left `out` as it was. */

/* All of it. References are inlined; cycles stay under $defs, and so does
 * everything that has a name when inlining takes too much room. A cycle has no
 * portable form. */
bool sz_render_whole(sz_buf *out, const sz_edge *root, sz_rendering rendering,
                     apr_size_t room, apr_pool_t *scratch_pool);

/* As many levels as fit, with no $ref. Below them, and where a schema is
 * within itself, only the type stays: it admits all that the whole does. */
bool sz_render_levels(sz_buf *out, const sz_edge *root, sz_rendering rendering,
                      apr_size_t room, apr_pool_t *scratch_pool);

/* An object's properties with nothing but their types: those that fit, the
 * required ones first. Needs room for an object without any. */
void sz_render_types(sz_buf *out, const sz_schema *object,
                     sz_rendering rendering, apr_size_t room,
                     apr_pool_t *scratch_pool);

#endif
