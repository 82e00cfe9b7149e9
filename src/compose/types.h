/* The check of an argument's type. One thread at a time. */
#ifndef SZ_TYPES_H
#define SZ_TYPES_H

#include "compose/composer.h"

/* The type of the number or boolean that `text` spells, else absent. */
sz_json_type sz_type_spelled_by(sz_str text, apr_pool_t *pool);

/* `value` as the integer 5 when it is 5.0 and `types` has no other numbers. */
sz_json sz_type_narrow(sz_json value, unsigned types);

/* The value to send for one that the agent gave, or a refusal. */
sz_json sz_type_check(sz_composer *composer, const sz_argument *argument,
                      sz_json value);

#endif
