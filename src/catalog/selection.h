/* SezzleeInclude and SezzleeExclude. For start-up: one thread. */
#ifndef SZ_CATALOG_SELECTION_H
#define SZ_CATALOG_SELECTION_H

#include "catalog/operation.h"

/* Remove from an array of sz_operation * those that the selectors leave out. */
void sz_selection_apply(sz_loader *loader, const apr_array_header_t *selectors,
                        apr_array_header_t *operations);

#endif
