#include "httpd/fault.h"

#include "http_core.h"

#include "httpd/log.h"

/* A cold start reads the configuration twice, as generations 0 and 1. */
bool sz_is_restart(void)
{
    return ap_state_query(AP_SQ_CONFIG_GEN) > 1;
}

bool sz_startup_fail(sz_endpoint *endpoint, const char *error)
{
    if (!sz_is_restart()) {
        ap_log_error(APLOG_MARK, APLOG_STARTUP | APLOG_EMERG, 0, NULL,
                     SZ_LOGNO(0100) "%s", error);
        return true;
    }
    if (!endpoint->fault) {
        endpoint->fault = error;
    }
    return false;
}
