/* A shell command that calls one tool, for the operator to copy. For one
 * request. */
#ifndef SZ_STATUS_CURL_H
#define SZ_STATUS_CURL_H

#include "status/status_html.h"

/* With a stand-in for each required argument, and none for a secret. */
const char *sz_status_curl(const sz_page *page, const sz_tool *tool);

#endif
