/* Renaming, describing and hiding arguments: x-sezzlee's `arguments`, then
 * SezzleeArgument. For start-up: one thread. */
#ifndef SZ_CATALOG_CURATE_H
#define SZ_CATALOG_CURATE_H

#include "catalog/operation.h"

typedef struct sz_curator sz_curator;

/* `rules` is of sz_argument_rule, and may be NULL. */
sz_curator *sz_curator_make(sz_loader *loader, const apr_array_header_t *rules);

void sz_curate(sz_curator *curator, sz_operation *operation);

/* Stop the loader for a rule that has matched nothing. */
void sz_curator_finish(const sz_curator *curator);

#endif
