/* The parameters that are no arguments, because they say who is calling or how
 * the request travels. For start-up: one thread. */
#ifndef SZ_CREDENTIAL_SLOTS_H
#define SZ_CREDENTIAL_SLOTS_H

#include "openapi/operation.h"

typedef enum {
    SZ_SLOT_FREE,
    SZ_SLOT_IDENTITY, /* an argument only where a rule allows it */
    SZ_SLOT_RESERVED  /* never one */
} sz_slot_use;

/* `place` and `name` are those of a parameter. */
sz_slot_use sz_credential_slots_judge(const sz_operation *operation,
                                      sz_place place, const char *name);

/* Once the inputs are read: add the query and cookie slots of the security
 * schemes as inputs that are never sent, so that no free-form value can reach
 * them, and take a method override out of the body. */
void sz_credential_slots_close(sz_operation *operation);

#endif
