/* A request's path and query. One thread at a time. */
#ifndef SZ_TARGET_H
#define SZ_TARGET_H

#include "compose/binding.h"

void sz_target_write(sz_buf *out, sz_composer *composer,
                     const sz_binding *binding);

#endif
