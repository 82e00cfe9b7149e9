/* The values that the server supplies: constants and fills. One thread at a
 * time. */
#ifndef SZ_SUPPLY_H
#define SZ_SUPPLY_H

#include "compose/composer.h"

/* Absent for an argument of any other source, or on a refusal. */
sz_json sz_supply_value(sz_composer *composer, const sz_argument *argument);

#endif
