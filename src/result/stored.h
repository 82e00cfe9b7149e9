/* A response too large for one answer, read back a part at a time. */
#ifndef SZ_STORED_H
#define SZ_STORED_H

#include "base/answer.h"
#include "base/json.h"

#define SZ_STORED_MAX_BYTES ((apr_size_t)16 << 20)
#define SZ_STORED_SECONDS 600

typedef struct {
    const char *tool_name;
    bool is_json; /* else UTF-8 text */
    sz_str body;
} sz_stored;

/* Each member is of its stated type, or absent. */
typedef struct {
    sz_json path;   /* a string: a JSON Pointer */
    sz_json select; /* an array of strings */
    sz_json offset; /* an integer */
    sz_json limit;  /* an integer */
} sz_selection;

/* Write read_result's answer, in at most `budget` bytes. */
void sz_stored_read(sz_answer *answer, const sz_stored *stored,
                    const sz_selection *selection, apr_size_t budget,
                    apr_pool_t *pool);

#endif
