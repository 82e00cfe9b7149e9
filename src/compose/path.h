/* A request's path, which no value can make that of another operation. One
 * thread at a time. */
#ifndef SZ_PATH_H
#define SZ_PATH_H

#include "compose/binding.h"

void sz_path_write(sz_buf *out, sz_composer *composer,
                   const sz_binding *binding);

#endif
