/* The lines of a .htaccess file that a request has passed. httpd keeps none, so
 * this reads them again. For the thread that serves the request. */
#ifndef SZ_HTACCESS_LINES_H
#define SZ_HTACCESS_LINES_H

#include <stdbool.h>

#include "httpd.h"
#include "http_config.h"

/* `directory` is that of an entry in r->htaccess. Returns false on failure. */
bool sz_htaccess_read_again(ap_directive_t **lines, request_rec *r,
                            const char *directory);

#endif
