/* The members of a JSON object matched with a tool's arguments, and completed
 * with those that the server supplies. One thread at a time. */
#ifndef SZ_BINDING_H
#define SZ_BINDING_H

#include "compose/composer.h"

typedef struct {
    sz_arguments arguments;
    sz_json *values; /* by argument; absent when it is not to be sent */

    /* Further members of an open body, as runs of neighbours in `object`. */
    sz_str *extra_runs;
    apr_size_t extra_run_count;

    sz_json object;
    bool is_verbatim; /* `object` is exactly the body's fields */
} sz_binding;

/* Match a call's arguments, and check their names and values. */
void sz_bind_arguments(sz_binding *binding, sz_composer *composer,
                       sz_json arguments);

/* Match the members of a whole `body`, which is an object or absent. Their
 * values have been checked with it. */
void sz_bind_fields(sz_binding *binding, sz_composer *composer,
                    const sz_argument *body, sz_json object);

bool sz_binding_has_fields(const sz_binding *binding);

/* Walks the members of one of `extra_runs`. */
sz_json_iter sz_binding_extras(const sz_binding *binding, apr_size_t run);

#endif
