/* From an agent's arguments to the bytes of an HTTP/1.1 request. Safe from any
 * thread. */
#ifndef SZ_COMPOSE_H
#define SZ_COMPOSE_H

#include "apr_tables.h"

#include "base/answer.h"
#include "openapi/tool.h"

typedef struct {
    const apr_table_t *headers; /* from sz_headers_to_forward() */
    /* The text for an SZ_FROM_FILL argument; NULL or "" refuses the call. */
    const char *(*fill)(void *baton, const void *fill);
    void *baton;
    /* The media type for a file's extension, such as "png"; or NULL. */
    const char *(*media_type_for)(void *baton, const char *extension);
} sz_caller;

/* A value that the server gave. */
typedef struct {
    const sz_argument *argument;
    sz_json value;
} sz_supplied;

typedef struct {
    const sz_tool *tool;
    const char *target; /* path and query, as in the request line */
    sz_str head;        /* request line, headers and the empty line */
    sz_str body;
    const char *boundary; /* of a multipart body, and random; else NULL */
    const apr_table_t *caller_headers;
    /* Of const char *: decoded path values that would break a query apart, if
     * copied into one. NULL when there is none. */
    const apr_array_header_t *query_breakers;
    /* Of sz_supplied *; NULL when there is none. */
    const apr_array_header_t *supplied;
    /* The server's own state, when the API has a credential; else NULL. */
    struct sz_credential_swap *swap;
} sz_request;

/* `arguments` is an object or absent. Anything but SZ_OK leaves the error in
 * `answer`. The request may borrow from `arguments`. */
sz_outcome sz_compose(sz_request *request, const sz_tool *tool,
                      sz_json arguments, const sz_caller *caller,
                      sz_answer *answer, apr_pool_t *pool);

#endif
