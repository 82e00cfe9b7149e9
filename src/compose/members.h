/* Argument rules inside a body: for the items of an array, and for members at
 * a deeper level. One thread at a time. */
#ifndef SZ_MEMBERS_H
#define SZ_MEMBERS_H

#include "compose/composer.h"

/* `value` with the rules of `holder->fields` applied to it, or to each of its
 * items. An absent one becomes an object if a member is supplied. */
sz_json sz_members_apply(sz_composer *composer, const sz_argument *holder,
                         sz_json value);

/* Whether a member at any depth is filled or constant. */
bool sz_members_supply_any(const sz_argument *holder);

/* Whether one is that, or omitted. */
bool sz_members_close_any(const sz_argument *holder);

#endif
