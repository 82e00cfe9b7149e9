/* What the catalog keeps of a tool in order to describe it. Immutable. */
#ifndef SZ_DEFINITION_H
#define SZ_DEFINITION_H

#include "openapi/operation.h"

struct sz_definition {
    const sz_text *description;
    sz_edge input;  /* an object with a property for each argument */
    sz_edge output; /* its schema is NULL when there is none */
    /* The input schema for a direct listing, where the document has it as a
     * JSON Schema in its own right; else NULL. */
    const sz_text *input_as_written;
    char version[17];
};

/* Finish the tool of an operation that has been read and curated: its
 * arguments and its definition. */
void sz_definition_make(sz_operation *operation);

#endif
