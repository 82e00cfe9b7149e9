/* Names that some backend would take for one another. Backends ignore case,
 * read "a.b" or "a b" as "a_b", accept "aB" for "a_b", and let "a[]" or "a[x]"
 * replace "a". Safe from any thread. */
#ifndef SZ_ALIAS_H
#define SZ_ALIAS_H

#include "base/buf.h"

/* A name's letters and digits, folded, with a mark where a level may end. The
 * result borrows `scratch`, whose content it replaces. */
sz_str sz_alias_skeleton(sz_str name, sz_buf *scratch);

/* Whether two skeletons name one thing, or one names a part of the other. */
bool sz_alias_overlaps(sz_str a, sz_str b);

#endif
