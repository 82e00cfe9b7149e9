/* Reads one tool at a time into postings, from that tool alone. A profiler
 * belongs to the thread that builds an index. */
#ifndef SZ_PROFILE_H
#define SZ_PROFILE_H

#include "search/index.h"

typedef struct {
    sz_term *term;
    sz_posting posting;
} sz_occurrence;

typedef struct sz_profiler sz_profiler;

sz_profiler *sz_profiler_make(sz_terms *terms, apr_pool_t *pool);

/* Append an sz_occurrence to `out` for each of the tool's terms. */
sz_traits sz_profile(sz_profiler *profiler, const sz_tool *tool, sz_buf *out);

#endif
