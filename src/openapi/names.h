/* The names of tools. For start-up: one thread. */
#ifndef SZ_NAMES_H
#define SZ_NAMES_H

#include "openapi/operation.h"

/* `written` is the operator's choice, or NULL. */
void sz_names_choose(sz_operation *operation, const char *written);

/* Whether `name` is one or more of a-z, 0-9 and _. */
bool sz_name_is_plain(const char *name);

/* Sort an array of sz_operation * by name, and settle clashes in a way that
 * does not depend on its order. A clash gets a warning. */
void sz_names_make_unique(sz_loader *loader, apr_array_header_t *operations);

#endif
