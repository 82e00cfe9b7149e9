/* SezzleeInclude and SezzleeExclude. For start-up: one thread. */
#ifndef SZ_SELECTION_H
#define SZ_SELECTION_H

#include "openapi/operation.h"

typedef struct {
    const char *origin; /* "file:line" of its directive */
    bool include;
    sz_names terms; /* "method=GET", "path=/admin*" */
} sz_selector;

/* Remove from an array of sz_operation * those that the selectors leave out. */
void sz_selection_apply(sz_loader *loader, const apr_array_header_t *selectors,
                        apr_array_header_t *operations);

#endif
