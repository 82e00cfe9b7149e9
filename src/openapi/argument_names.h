/* The names by which an agent knows an operation's arguments. For start-up: one
 * thread. */
#ifndef SZ_ARGUMENT_NAMES_H
#define SZ_ARGUMENT_NAMES_H

#include "openapi/operation.h"

/* Before any rule: give every input a name of its own. */
void sz_argument_names_separate(sz_operation *operation);

/* After the rules: make each fit [A-Za-z0-9_.-]{1,64}, as clients demand. */
void sz_argument_names_fit(sz_operation *operation);

#endif
