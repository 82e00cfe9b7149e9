/* Text that a person reads as it is. Safe from any thread. */
#ifndef SZ_PLAIN_TEXT_H
#define SZ_PLAIN_TEXT_H

#include "base/str.h"

/* `text` with a JSON escape for each character that is invisible, turns the
 * direction of text or could start a line. Line feeds stay. */
sz_str sz_plain_text(sz_str text, apr_pool_t *pool);

#endif
