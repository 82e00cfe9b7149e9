/* The phase of a walk that turns a URI into a file name or a proxy's URL. One
 * thread at a time. */
#ifndef SZ_TRANSLATE_NAME_H
#define SZ_TRANSLATE_NAME_H

#include "visibility/routes/walk_state.h"

void sz_walk_translate(sz_walk *walk);

/* The first that matches pass.uri, else NULL. */
const sz_mapping *sz_walk_find_mapping(sz_walk *walk,
                                       const apr_array_header_t *mappings);

/* End the walk at a Redirect, unless that is NULL. */
void sz_walk_redirect(sz_walk *walk, const sz_mapping *redirect);

#endif
