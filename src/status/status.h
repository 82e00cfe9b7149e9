/* SetHandler sezzlee-status: the operator's page and metrics. */
#ifndef SZ_STATUS_H
#define SZ_STATUS_H

#include "status/status_html.h"

int sz_status_serve(request_rec *r);

#endif
