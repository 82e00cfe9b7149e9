/* A multipart/form-data body. One thread at a time. */
#ifndef SZ_MULTIPART_H
#define SZ_MULTIPART_H

#include "compose/binding.h"

/* Write the body fields of `binding`. Returns the boundary. */
const char *sz_multipart_write(sz_composer *composer, const sz_binding *binding,
                               sz_buf *out, apr_size_t max_len);

#endif
