/* A multipart body. One thread at a time. */
#ifndef SZ_MULTIPART_H
#define SZ_MULTIPART_H

#include "compose/body.h"

/* A named part for each body field of `binding`. */
sz_body sz_multipart_write(sz_composer *composer, const sz_binding *binding);

/* A part with no name for each item, as the argument's `parts` say. */
sz_body sz_multipart_write_items(sz_composer *composer,
                                 const sz_argument *argument, sz_json array);

#endif
