/* An agent's arguments as people are shown them, in the audit log or in a
 * question. One thread at a time. */
#ifndef SZ_SHOWN_H
#define SZ_SHOWN_H

#include "base/buf.h"
#include "openapi/tool.h"

typedef struct {
    /* Whose arguments they are, or may be meant to be. */
    const sz_tool *tools;
    apr_size_t tool_count;

    /* Besides the content of files, leave out passwords, very long strings
     * and members with these names. */
    bool hides_secrets;
    sz_names globs;
    bool has_unknown_argument; /* the call was refused for that */
} sz_showing;

/* Append a call's arguments, or the value of one, as JSON on one line. */
void sz_shown_put(sz_buf *out, sz_json arguments, const sz_showing *showing);
void sz_shown_put_argument(sz_buf *out, sz_str name, sz_json value,
                           const sz_showing *showing);

/* Append what stands for a value that is left out: the size of its JSON. */
void sz_shown_put_size(sz_buf *out, apr_size_t bytes);

#endif
