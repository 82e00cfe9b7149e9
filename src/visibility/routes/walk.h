/* Takes a walk through httpd's phases, pass after pass. One thread at a time.
 */
#ifndef SZ_WALK_H
#define SZ_WALK_H

#include "visibility/routes/walk_state.h"

/* `walk` needs its builder, tool, choices and pool. */
void sz_walk_run(sz_walk *walk);

/* The access check of the plan's own path, which no file or proxy stands
 * behind. */
const sz_access_check *sz_walk_own_path(sz_walk *walk);

#endif
