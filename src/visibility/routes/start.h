/* The templates with which a tool's walk begins. One thread at a time. */
#ifndef SZ_START_H
#define SZ_START_H

#include "visibility/routes/walk_state.h"

/* Start the first pass, with the tool's own request. */
void sz_walk_start_request(sz_walk *walk);

#endif
