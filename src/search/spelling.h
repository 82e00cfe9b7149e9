/* Words that are one slip of the keyboard apart. Safe from any thread. */
#ifndef SZ_SPELLING_H
#define SZ_SPELLING_H

#include "search/terms.h"

typedef void sz_spelling_visitor(void *baton, const sz_term *term,
                                 bool is_plural);

/* Visit each word that `typed` becomes, in the singular or the plural, when one
 * character is added, dropped, changed, or swapped with the next. A word may be
 * visited twice. */
void sz_spelling_visit(const sz_terms *terms, const sz_word *typed,
                       sz_spelling_visitor *visit, void *baton);

#endif
