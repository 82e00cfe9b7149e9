/* JSON Pointers into a large document. Finding a container's end would read all
 * of it once more for each level, so its span is left open: it runs on to the
 * document's end. Safe from any thread. */
#ifndef SZ_POINTER_H
#define SZ_POINTER_H

#include "base/buf.h"
#include "base/json.h"

/* The child that one escaped token names, else an absent value. */
sz_json sz_pointer_child(sz_json parent, sz_str token, apr_pool_t *pool);

/* sz_json_next() for a container that may be open. Its children are exact. */
bool sz_pointer_next(sz_json_iter *children, sz_json *key, sz_json *child);

#endif
