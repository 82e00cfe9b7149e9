/* A JSON container's text, which is copied only once a child of it changes. One
 * thread at a time. */
#ifndef SZ_REVISION_H
#define SZ_REVISION_H

#include "base/buf.h"
#include "base/json.h"

typedef struct {
    sz_json original;
    const char *kept_end; /* of the children before the first change */
    sz_buf *out;          /* NULL until then */
    apr_pool_t *pool;
} sz_revision;

static inline bool sz_is_same_span(sz_json a, sz_json b)
{
    return a.text.ptr == b.text.ptr && a.text.len == b.text.len;
}

static inline sz_revision sz_revision_of(sz_json container, apr_pool_t *pool)
{
    return (sz_revision){container, container.text.ptr + 1, NULL, pool};
}

void sz_revision_put(sz_revision *copy, sz_json key, sz_json now);

/* For each child, in order. `key` is absent for an item, and `now` for a member
 * that goes. */
static inline void sz_revision_keep(sz_revision *copy, sz_json key, sz_json was,
                                    sz_json now)
{
    if (!copy->out && sz_is_same_span(was, now)) {
        copy->kept_end = was.text.ptr + was.text.len;
    }
    else {
        sz_revision_put(copy, key, now);
    }
}

/* One more member, after all others. */
void sz_revision_add(sz_revision *copy, sz_str name, sz_json value);

sz_json sz_revision_finish(const sz_revision *copy);

#endif
