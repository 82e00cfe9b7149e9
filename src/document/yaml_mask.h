/* libyaml reads YAML 1.1, and refuses or changes a few things that 1.2 allows.
 * They are spelled as ordinary letters for it, and put back in its scalars. For
 * start-up: one thread. */
#ifndef SZ_YAML_MASK_H
#define SZ_YAML_MASK_H

#include "base/buf.h"

typedef struct {
    sz_str yaml;        /* what to parse; its lines are those of the original */
    const char *marker; /* opens each masked byte; NULL when there is none */
} sz_masked_yaml;

sz_masked_yaml sz_yaml_mask(sz_str yaml, apr_pool_t *pool);

/* Append a scalar as a JSON string, unmasked. */
void sz_yaml_write_string(sz_buf *out, const sz_masked_yaml *masked,
                          sz_str scalar, bool is_double_quoted);

#endif
