/* SetHandler sezzlee: MCP's Streamable HTTP transport, without sessions. */
#ifndef SZ_ENDPOINT_H
#define SZ_ENDPOINT_H

#include "httpd/config.h"

int sz_endpoint_serve(request_rec *r, const sz_endpoint *endpoint);

#endif
