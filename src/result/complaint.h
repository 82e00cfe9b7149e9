/* What a backend says is wrong with a request, as far as an agent may hear it.
 * Safe from any thread. */
#ifndef SZ_COMPLAINT_H
#define SZ_COMPLAINT_H

#include "compose/compose.h"
#include "result/content.h"

#define SZ_COMPLAINT_MAX_CHARACTERS 1000
#define SZ_COMPLAINT_MAX_FIELDS 50

typedef struct {
    const char *message; /* NULL when there is none to pass on */
    sz_str fields;       /* {name?, message} objects, between commas */
} sz_complaint;

/* The message and the fields together take at most `room` bytes as JSON. */
sz_complaint sz_complaint_read(const sz_content *content,
                               const sz_request *request, bool wants_fields,
                               apr_size_t room, apr_pool_t *pool);

/* Add to a list of fields, unless it would pass `room`. `name` may be empty. */
bool sz_complaint_add_field(sz_buf *fields, sz_str name, sz_str message,
                            apr_size_t room);

#endif
