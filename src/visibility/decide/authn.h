/* Who a route would take the caller to be. One thread at a time for each
 * viewer. */
#ifndef SZ_AUTHN_H
#define SZ_AUTHN_H

#include "visibility/decide/viewer.h"

/* Before authentication: nobody, or the user of SSLUserName. */
sz_authn *sz_authn_at_first(sz_viewer *viewer, const sz_merged_config *merged);

/* Authenticates, once for each different configuration. */
sz_authn *sz_authn_log_in(sz_viewer *viewer, const sz_access_check *check,
                          const sz_merged_config *merged);

/* Log, once, that credentials were presented and accepted nowhere. */
void sz_authn_report_failure(sz_viewer *viewer);

void sz_authn_log_wrong_password(request_rec *r, const char *user);

#endif
