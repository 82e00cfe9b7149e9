/* The phase of a walk that turns a URI into a file name or a proxy's URL. One
 * thread at a time. */
#ifndef SZ_TRANSLATE_NAME_H
#define SZ_TRANSLATE_NAME_H

#include "visibility/routes/walk_state.h"

void sz_walk_translate(sz_walk *walk);

#endif
