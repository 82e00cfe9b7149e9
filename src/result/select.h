/* Keeps or drops the members of a JSON text that dotted paths name, in the one
 * pass that also validates it. Arrays are passed through, the nesting stays,
 * and values keep their bytes. One thread at a time. */
#ifndef SZ_SELECT_H
#define SZ_SELECT_H

#include "base/answer.h"
#include "base/json.h"

#define SZ_SELECT_MAX_PATHS 256
#define SZ_SELECT_MAX_STEPS 32

typedef enum {
    SZ_SIEVE_KEEPS,
    /* These ignore letter case, and look into strings that hold JSON. */
    SZ_SIEVE_DROPS,
    SZ_SIEVE_DROPS_ANYWHERE /* every member called as a path's last step is */
} sz_sieve_mode;

typedef struct sz_sieve sz_sieve;

sz_sieve *sz_sieve_make(sz_sieve_mode mode, apr_pool_t *pool);

/* `path` is borrowed. An optional one is never reported as unmatched. */
void sz_sieve_add(sz_sieve *sieve, sz_str path, bool is_optional);

/* Append what passes of the value at the start of `text`. Returns the value's
 * length, or 0 when it is not valid JSON. `text` must outlive the sieve. */
apr_size_t sz_sieve_pass(sz_sieve *sieve, sz_str text, sz_buf *out);

/* The same for a whole text. Absent when it is not valid JSON. */
sz_json sz_sieve_pass_all(sz_sieve *sieve, sz_str text);

/* How the paths fared, in all that has passed. */
typedef enum {
    SZ_SIEVE_ALL_MATCHED,
    SZ_SIEVE_MET_NOTHING, /* only null, [] and {} */
    SZ_SIEVE_MET_NO_MEMBERS,
    SZ_SIEVE_SOME_UNMATCHED
} sz_sieve_fit;

sz_sieve_fit sz_sieve_fit_of(const sz_sieve *sieve);

/* Add "unmatched", and "available": the names that exist where those paths went
 * astray. They take about `room` bytes at most. */
void sz_sieve_put_unmatched(const sz_sieve *sieve, sz_buf *out,
                            apr_size_t room);

/* `select` is an array of strings, or absent. Returns false, with the refusal
 * in `answer`, when it is past the limits above. */
bool sz_select_check(sz_json select, sz_answer *answer);

/* A sieve that keeps what a checked `select` names; NULL if it names nothing.
 */
sz_sieve *sz_select_sieve(sz_json select, apr_pool_t *pool);

#endif
