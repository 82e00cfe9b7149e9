/* Words that are one slip of the keyboard apart. Safe from any thread. */
#ifndef SZ_SEARCH_SPELLING_H
#define SZ_SEARCH_SPELLING_H

#include "search/terms.h"

/* Call `visit` for each word that `text` becomes when one character is added,
 * dropped, changed, or swapped with the next. It may see a word twice. */
void sz_spelling_visit(const sz_terms *terms, sz_str text,
                       void (*visit)(void *baton, const sz_term *term),
                       void *baton);

#endif
