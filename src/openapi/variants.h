/* x-sezzlee's `variants` and `family`: several tools of one operation. For
 * start-up: one thread. */
#ifndef SZ_VARIANTS_H
#define SZ_VARIANTS_H

#include "openapi/operation.h"

/* An array of listed sz_operation * in which each that has variants has given
 * way to a copy for every one. A bad variant gets a fault of its own. */
apr_array_header_t *sz_variants_expand(const apr_array_header_t *operations);

#endif
