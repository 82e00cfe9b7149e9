/* Valid UTF-8, measured in code points. Safe from any thread. */
#ifndef SZ_CHARACTERS_H
#define SZ_CHARACTERS_H

#include "base/str.h"

apr_size_t sz_characters_count(sz_str text);

/* The first `count` of them, or all. */
sz_str sz_characters_first(sz_str text, apr_size_t count);

#endif
