/* Regular expressions as JSON Schema wants them: ECMA-262, in Unicode mode.
 * Documents hold those of Java, .NET, PCRE and Python too. Safe from any
 * thread. */
#ifndef SZ_CATALOG_PATTERN_H
#define SZ_CATALOG_PATTERN_H

#include "base/buf.h"

/* Append `pattern` with its escapes put right. Returns 0 when it uses more
 * than what those dialects share. */
int sz_pattern_translate(sz_buf *out, sz_str pattern);

#endif
