/* An argument's value against its schema: types, enums and required members, at
 * any depth. What a client did to a value by itself is undone on the way. One
 * thread at a time. */
#ifndef SZ_CHECK_H
#define SZ_CHECK_H

#include "compose/composer.h"

/* The value to send for one that the agent gave, which keeps its bytes unless
 * it was mended; absent when it stands for none; or a refusal. */
sz_json sz_check_value(sz_composer *composer, const sz_argument *argument,
                       sz_json value);

/* The valid value that a required argument has when none is given; else
 * absent. */
sz_json sz_check_implied(sz_composer *composer, const sz_argument *argument);

#endif
