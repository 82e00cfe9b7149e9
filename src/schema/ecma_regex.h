/* Regular expressions as JSON Schema wants them: ECMA-262, in Unicode mode.
 * Documents hold those of Java, .NET, PCRE and Python too. Safe from any
 * thread. */
#ifndef SZ_ECMA_REGEX_H
#define SZ_ECMA_REGEX_H

#include "base/buf.h"

/* Append `pattern` with its escapes put right. Returns false when it uses more
 * than what those dialects share. */
bool sz_ecma_regex_translate(sz_buf *out, sz_str pattern);

#endif
