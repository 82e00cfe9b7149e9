/* What a backend says is wrong with a request, as far as an agent may hear it.
 * One reading serves every shape of JSON: each text in it is about a field, or
 * else is a remark; the likeliest remark is the message, and the rest are
 * details. Safe from any thread. */
#ifndef SZ_COMPLAINT_H
#define SZ_COMPLAINT_H

#include "compose/compose.h"
#include "result/content.h"

#define SZ_COMPLAINT_MAX_CHARACTERS 1000
#define SZ_COMPLAINT_MAX_FIELDS 50
#define SZ_COMPLAINT_MAX_DETAILS 12

typedef struct {
    const char *message; /* NULL when there is none to pass on */
    sz_str fields;       /* an array of {name?, message}; empty for none */
    sz_str details;      /* an object, by dotted path; empty for none */
} sz_complaint;

/* The three together take at most `room` bytes as JSON. */
sz_complaint sz_complaint_read(const sz_content *content,
                               const sz_request *request, bool wants_fields,
                               apr_size_t room, apr_pool_t *pool);

/* Add to an array of fields, unless it would pass `room`. `name` may be empty.
 */
bool sz_complaint_add_field(sz_buf *fields, sz_str name, sz_str message,
                            apr_size_t room);

#endif
