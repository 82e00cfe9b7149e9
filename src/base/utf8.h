/* UTF-8 text. */
#ifndef SZ_UTF8_H
#define SZ_UTF8_H

#include "base/str.h"

/* The length of the valid character at `at`, else 0. Needs at < end. */
apr_size_t sz_utf8_char_len(const char *at, const char *end);

bool sz_utf8_is_valid(sz_str text);

sz_str sz_utf8_without_bom(sz_str text);

/* At most `max_len` leading bytes, not ending inside a character. */
sz_str sz_utf8_prefix(sz_str text, apr_size_t max_len);

/* Outside text made fit to quote in a message: cut short, with "...", and
 * free of control characters. */
const char *sz_utf8_excerpt(apr_pool_t *pool, sz_str text);

#endif
