/* Stand-in requests, on which httpd's own modules work for listing. They go
 * nowhere and log nothing. One thread at a time for each viewer. */
#ifndef SZ_STAND_IN_H
#define SZ_STAND_IN_H

#include "visibility/decide/viewer.h"

void sz_stand_in_register_filters(void);

conn_rec *sz_stand_in_connection(sz_viewer *viewer);

/* A fresh one of the caller's. */
request_rec *sz_stand_in_make(sz_viewer *viewer, const sz_access_check *check);

/* The request of a login, made to look like one for `check`. */
request_rec *sz_stand_in_of(sz_viewer *viewer, sz_authn *authn,
                            const sz_access_check *check);

/* Its headers as `RequestHeader ... early` leaves them. */
apr_table_t *sz_stand_in_edited_headers(request_rec *stand_in);

/* A condition as it is before authentication. */
sz_coverage sz_stand_in_test(sz_viewer *viewer, const sz_access_check *check,
                             const sz_expr *condition);

#endif
