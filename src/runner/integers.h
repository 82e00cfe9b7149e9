/* Integers that a JavaScript number would change. */

#ifndef SZ_INTEGERS_H
#define SZ_INTEGERS_H

/* A copy of valid JSON in which each integer beyond 2^53 has become a string of
 * `mark` and its digits, for the caller to free. NULL when there is none. */
char *sz_integers_mark(const char *json, const char *mark);

#endif
