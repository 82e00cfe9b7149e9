/* The phase of a walk that follows the access check. One thread at a time. */
#ifndef SZ_FIXUPS_H
#define SZ_FIXUPS_H

#include "visibility/routes/walk_state.h"

/* Either starts the next pass or ends the walk. */
void sz_walk_fix_up(sz_walk *walk);

#endif
