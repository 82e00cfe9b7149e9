/* Turns the pass of a walk into an access check that other tools can share. One
 * thread at a time. */
#ifndef SZ_ACCESS_CHECK_H
#define SZ_ACCESS_CHECK_H

#include "visibility/routes/walk_state.h"

/* The one access check that equals the pass. */
const sz_access_check *sz_access_check_of_pass(sz_walk *walk);

/* Note what a condition reads of the caller. */
void sz_builder_note_condition(sz_builder *builder, const sz_expr *condition);

/* Note the headers and variables that a section, or all of the virtual host's,
 * may change. */
void sz_builder_note_edits(sz_builder *builder, const sz_section *section);
void sz_builder_note_vhost_edits(sz_builder *builder);

sz_request_shape sz_walk_shape(const sz_walk *walk);

#endif
