/* Follows mod_rewrite's rules, and Redirect lines. The real module is never
 * run: its maps may be programs or databases, and it knows one URL at a time.
 * One thread at a time.
 */
#ifndef SZ_APPLY_REWRITE_H
#define SZ_APPLY_REWRITE_H

#include "visibility/routes/walk_state.h"

/* Tries the Redirect lines `redirects`, which may be NULL, after `own`. */
void sz_walk_redirects(sz_walk *walk, const sz_mapping *own,
                       const apr_array_header_t *redirects);

typedef enum {
    SZ_REWROTE_NOTHING,
    SZ_REWROTE_PATH,
    SZ_REWROTE_URI, /* [PT] */
    SZ_REWROTE_PROXY
} sz_rewrote;

/* Apply rules to pass.filename. `last` is the one that changed it last. */
sz_rewrote sz_walk_rewrite(sz_walk *walk, const sz_rewrites *rewrites,
                           const sz_rewrite_rule **last);

#endif
