/* The single values that a schema allows or implies. Safe from any thread. */
#ifndef SZ_ALLOWED_H
#define SZ_ALLOWED_H

#include "base/buf.h"
#include "schema/schema.h"

/* An `enum`, or a `const` as a list of one. */
typedef struct {
    sz_str values; /* with commas between them; empty when any is allowed */
} sz_allowed;

sz_allowed sz_allowed_of(const sz_schema *schema);

/* Whether it lists this string in this spelling, which is quickly found. */
bool sz_allowed_spells(sz_allowed allowed, sz_json value);

/* With `as_text`, 7 and "7" are the same. Of an array or an object, only the
 * type is compared. */
bool sz_allowed_has(sz_allowed allowed, sz_json value, bool as_text,
                    apr_pool_t *pool);

/* What a value may be, for a message: "a", "b" or integer. */
void sz_allowed_describe(sz_buf *out, const sz_schema *schema);

/* Its only value, else its default; else absent. */
sz_json sz_allowed_implied(const sz_schema *schema);

/* False when its length, format or pattern plainly rules out "". */
bool sz_allowed_takes_empty(const sz_schema *schema);

#endif
