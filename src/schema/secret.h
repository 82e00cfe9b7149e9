/* Which members of a value are writeOnly, passwords or the content of files.
 * Safe from any thread. */
#ifndef SZ_SECRET_H
#define SZ_SECRET_H

#include "schema/schema.h"

/* Whether the member that `count` names lead to is a secret, or lies in one,
 * by any alternative of the schema. Arrays are passed through. Yes, too, when
 * the schema is too tangled to tell quickly. */
bool sz_schema_is_secret_at(const sz_schema *schema, const sz_str *names,
                            apr_size_t count);

#endif
