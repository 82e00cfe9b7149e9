/* The calls of a script that have changed something, or may have, so that an
 * agent does not repeat them after a failure. One thread at a time. */

#ifndef SZ_CHANGES_H
#define SZ_CHANGES_H

#include "call/call.h"

typedef struct {
    apr_array_header_t *items;
    apr_size_t room; /* for them all, as JSON */
} sz_changes;

sz_changes sz_changes_make(apr_size_t room, apr_pool_t *pool);

/* Note a call that was sent. It has no response if none came in time. */
void sz_changes_note(sz_changes *changes, const sz_call *call,
                     sz_outcome outcome);

/* Add "changes" to the object that `out` is in, and "moreChanges" for those
 * that do not fit. */
void sz_changes_put(sz_buf *out, const sz_changes *changes);

#endif
