/* x-sezzlee. What is not understood there may have been meant to narrow the
 * tool, so it is the operation's fault. For start-up: one thread. */
#ifndef SZ_EXTENSION_H
#define SZ_EXTENSION_H

#include "openapi/operation.h"

/* Find and check all that bear on the operation, and heed `tool: false`.
 * `written` is its member of the path item, which may be a $ref. */
void sz_extension_read(sz_operation *operation, sz_node *written);

/* Check an item of `variants` or of a family's `members`, and make it the
 * operation's nearest x-sezzlee. */
void sz_extension_add_variant(sz_operation *operation, sz_node *variant);

/* The member of the nearest x-sezzlee that has it. Unless the operation has a
 * fault, it has the right type. */
sz_node *sz_extension_get(const sz_operation *operation, const char *key);

/* Let a list of argument records replace those that name the same arguments. */
void sz_extension_add_records(sz_operation *operation, sz_node *list);

/* Stops the loader for one that stands where it would be meant for many
 * operations, and is not read. */
void sz_extension_check_document(sz_document *document);

#endif
