/* Where an operation is: the path of its server, and its path template. For
 * start-up: one thread. */
#ifndef SZ_OPERATION_PATH_H
#define SZ_OPERATION_PATH_H

#include "openapi/operation.h"

/* Set the operation's path, own path and query. */
void sz_path_read(sz_operation *operation);

/* `path` encoded, with a leading slash and no trailing one; or NULL and a
 * `fault`. */
const char *sz_path_base(const char *path, const char **fault,
                         apr_pool_t *pool);

/* `text` with all encoded that may not stand in a request target. */
const char *sz_path_encode(const char *text, apr_pool_t *pool);

/* The name in the next {braces} of a checked path; false when there is none. */
bool sz_path_next_variable(const char **path, sz_str *name);

/* What the document lets the value of a variable be. */
typedef struct {
    unsigned allows;   /* a mask of sz_allowance */
    const char *shape; /* as in sz_argument */
    bool is_verbatim;  /* reserved characters are not encoded */
} sz_path_variable;

/* The operation need only be listed. */
sz_path_variable sz_path_variable_of(const sz_operation *operation,
                                     sz_str name);

#endif
