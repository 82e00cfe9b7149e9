/* The headers of a request that has been composed. Any spelling of a name that
 * a backend would take for it counts as that name. One thread at a time. */
#ifndef SZ_AMEND_H
#define SZ_AMEND_H

#include "compose/compose.h"

bool sz_request_has_header(const sz_request *request, const char *name);

/* Put this header in place of all of its name. Returns false, and changes
 * nothing, unless `name` is a token and `value` has no control character. */
bool sz_request_set_header(sz_request *request, const char *name,
                           const char *value, apr_pool_t *pool);

#endif
