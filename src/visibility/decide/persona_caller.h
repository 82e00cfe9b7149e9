/* A persona as a caller. Its request is made up and has no credential, and no
 * phase of httpd ever runs on it, so it can neither call nor pass a real check.
 * One thread at a time for each viewer. */
#ifndef SZ_PERSONA_CALLER_H
#define SZ_PERSONA_CALLER_H

#include "visibility/decide/viewer.h"

void sz_persona_register_hooks(void);

sz_viewer *sz_persona_viewer(const sz_persona *persona,
                             const sz_premerged *premerged, apr_pool_t *pool);

/* That of the Authorization header which its agent would send; else NULL. */
const char *sz_persona_scheme(sz_viewer *viewer);

/* What `merged` would make of its credential, if that were right. */
sz_authn_state sz_persona_log_in(sz_viewer *viewer,
                                 const sz_access_check *check,
                                 const sz_merged_config *merged);

/* Whether one of the words of a `Require claim` line holds for it.
 * AUTHZ_GENERAL_ERROR where versions of the token module disagree. */
authz_status sz_persona_has_claim(const sz_persona *persona, const char *words,
                                  bool is_openidc, apr_pool_t *pool);

#endif
