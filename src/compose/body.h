/* A request's body, in the media type that its operation takes. One thread at
 * a time. */
#ifndef SZ_BODY_H
#define SZ_BODY_H

#include "compose/binding.h"

typedef struct {
    const char *content_type; /* NULL when no body is sent */
    sz_str bytes;
    const char *boundary; /* of a multipart body */
} sz_body;

sz_body sz_body_write(sz_composer *composer, const sz_binding *binding);

#endif
