/* The refusal of a name that is no argument, with the one that was probably
 * meant. One thread at a time. */
#ifndef SZ_UNKNOWN_H
#define SZ_UNKNOWN_H

#include "compose/composer.h"

void sz_refuse_unknown(sz_composer *composer, sz_str name);

#endif
