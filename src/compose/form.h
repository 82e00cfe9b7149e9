/* Named fields: those of a body, and urlencoded ones in a body or a query. One
 * thread at a time. */
#ifndef SZ_FORM_H
#define SZ_FORM_H

#include "compose/binding.h"
#include "compose/style.h"

typedef struct {
    sz_wire wire;
    apr_size_t start; /* of the first pair in the buffer */
} sz_form;

/* Start name=value&name=value at the end of `out`. */
sz_form sz_form_open(sz_composer *composer, sz_buf *out, apr_size_t max_len);

typedef void sz_field_writer(sz_wire *wire, const sz_argument *field,
                             sz_json value);

/* Pass each body field of `binding` to `write`, the undeclared ones too. */
void sz_form_write_fields(sz_wire *wire, const sz_binding *binding,
                          sz_field_writer *write);

/* A whole form that `argument` gives as an object, or as encoded text. */
void sz_form_write_whole(sz_form *form, const sz_argument *argument,
                         sz_json value);

#endif
