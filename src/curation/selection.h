/* Selectors: how a directive names tools. Safe from any thread, but for
 * sz_selection_apply(), which is for start-up. */
#ifndef SZ_SELECTION_H
#define SZ_SELECTION_H

#include "openapi/operation.h"

/* A SezzleeInclude or SezzleeExclude line. */
typedef struct {
    const char *origin; /* "file:line" of its directive */
    bool include;
    sz_names terms; /* "method=GET", "path=/admin*" */
} sz_selector;

/* Whether `glob` matches its name or a former one. Every rule that names tools
 * asks this, so that no renaming frees a tool from it. */
bool sz_tool_is_named(const sz_tool *tool, const char *glob);

/* Returns NULL, or what is wrong with one of the terms. */
const char *sz_selector_check(sz_names terms, apr_pool_t *pool);

/* Whether every one of the terms matches the tool. */
bool sz_selector_matches(sz_names terms, const sz_tool *tool, apr_pool_t *pool);

/* Give an exclusion to each sz_operation * that the selectors leave out. */
void sz_selection_apply(sz_loader *loader, const apr_array_header_t *selectors,
                        const apr_array_header_t *operations);

#endif
