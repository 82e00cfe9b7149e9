/* SetHandler sezzlee-status: the operator's page and metrics. */
#ifndef SZ_SERVER_STATUS_H
#define SZ_SERVER_STATUS_H

#include "httpd.h"

int sz_status_serve(request_rec *r);

#endif
