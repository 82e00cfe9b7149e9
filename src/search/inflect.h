/* English word endings. Safe from any thread. The results are keys under which
 * forms meet, and need not be words. */
#ifndef SZ_INFLECT_H
#define SZ_INFLECT_H

#include "search/words.h"

/* One key for a singular and its plural. Returns whether it was a plural. */
bool sz_inflect_singular(sz_word *word);

/* The regular plural. */
void sz_inflect_plural(sz_word *word);

/* One key for the singulars of a family: "assign", "assigned", "assignment". */
void sz_inflect_stem(sz_word *word);

#endif
