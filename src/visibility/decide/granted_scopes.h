/* The scopes that a backend says the caller has: SezzleeSecurity with from=.
 * One thread at a time for each viewer. */
#ifndef SZ_GRANTED_SCOPES_H
#define SZ_GRANTED_SCOPES_H

#include "visibility/decide/ruling.h"

/* For a line of the kind SZ_REQUIRE_SCOPE. Each source is asked once. */
sz_ruling sz_granted_scopes_ask(sz_viewer *viewer, const sz_require_line *leaf);

#endif
