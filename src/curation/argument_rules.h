/* Renaming, describing, hiding and widening arguments: x-sezzlee's `arguments`,
 * then SezzleeArgument. For start-up: one thread. */
#ifndef SZ_ARGUMENT_RULES_H
#define SZ_ARGUMENT_RULES_H

#include "openapi/operation.h"

typedef struct {
    const char *origin; /* "file:line" of its directive */
    /* NULL makes `name` that of a header which says who calls, in any tool. A
     * '*' at its end stands for all that start so. */
    const char *tool_glob;
    const char *name;
    sz_source source;     /* SZ_FROM_AGENT leaves it with the agent */
    const char *new_name; /* or NULL */
    const void *fill;     /* with SZ_FROM_FILL; opaque to the catalog */
    unsigned allows;      /* a mask of sz_allowance */
} sz_argument_rule;

typedef struct sz_curator sz_curator;

/* `rules` is of sz_argument_rule, and may be NULL. */
sz_curator *sz_curator_make(sz_loader *loader, const apr_array_header_t *rules);

void sz_curate(sz_curator *curator, sz_operation *operation);

/* Stop the loader for a rule that has matched nothing. */
void sz_curator_finish(const sz_curator *curator);

#endif
