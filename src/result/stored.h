/* A response too large for one answer, read back a part at a time. Safe from
 * any thread. */
#ifndef SZ_STORED_H
#define SZ_STORED_H

#include "base/answer.h"
#include "base/json.h"

#define SZ_STORED_MAX_BYTES ((apr_size_t)16 << 20)
#define SZ_STORED_SECONDS 600

/* Where the last page of one part ended, so that the next need not count the
 * whole part again, nor walk it from its start. */
typedef struct {
    apr_size_t total;
    apr_size_t offset;
    apr_size_t position; /* of that offset, in bytes from the part's start */
} sz_bookmark;

typedef struct {
    const char *tool_name;
    bool is_json;
    bool is_binary; /* with neither, it is UTF-8 text */
    sz_str body;
    bool has_no_room; /* the server could not read it just now; all else is zero
                       */

    /* Bookmarks by name; both NULL where none are kept. */
    bool (*recall)(void *baton, sz_str name, sz_bookmark *mark);
    void (*remember)(void *baton, sz_str name, const sz_bookmark *mark);
    void *baton;
} sz_stored;

/* Each member is of its stated type, or absent. */
typedef struct {
    sz_json path;   /* a string: a JSON Pointer */
    sz_json select; /* an array of dotted paths */
    sz_json offset; /* an integer */
    sz_json limit;  /* an integer */
} sz_selection;

/* Write read_result's answer, in at most `budget` bytes. */
void sz_stored_read(sz_answer *answer, const sz_stored *stored,
                    const sz_selection *selection, apr_size_t budget,
                    apr_pool_t *pool);

#endif
