/* Turns the pass of a walk into an access check that other tools can share. One
 * thread at a time. */
#ifndef SZ_ACCESS_CHECK_H
#define SZ_ACCESS_CHECK_H

#include "visibility/routes/walk_state.h"

/* The one access check that equals the pass. */
const sz_access_check *sz_access_check_of_pass(sz_walk *walk);

/* A condition as it stands for `pass`, before any login; NULL when the caller
 * alone does not decide it. */
const sz_expr *sz_walk_caller_test(sz_walk *walk, const sz_pass *pass,
                                   const sz_expr *condition);

/* Note the headers and variables that a section, or all of the virtual host's,
 * may change. */
void sz_builder_note_edits(sz_builder *builder, const sz_section *section);
void sz_builder_note_vhost_edits(sz_builder *builder);

#endif
