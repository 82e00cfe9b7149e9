/* Error-log lines of this module. Each one above debug level starts with a
 * stable id: 01xx the endpoint, 02xx visibility, 03xx the store, the status
 * page and OAuth discovery. */
#ifndef SZ_LOG_H
#define SZ_LOG_H

#include "httpd.h"
#include "http_config.h"
#include "http_log.h"

APLOG_USE_MODULE(sezzlee);

#define SZ_LOGNO(digits) "SZ" #digits ": "

#endif
