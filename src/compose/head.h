/* A request's header lines: the caller's, and those made of arguments. One
 * thread at a time. */
#ifndef SZ_HEAD_H
#define SZ_HEAD_H

#include "compose/body.h"

#define SZ_HEAD_MAX_COOKIES 256

/* Every line after the request line, and the empty one. */
void sz_head_write(sz_buf *out, sz_composer *composer,
                   const sz_binding *binding, const sz_body *body);

#endif
