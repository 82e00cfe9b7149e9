/* Gives the MCP core this server's visibility, store and counters. */
#ifndef SZ_HOST_H
#define SZ_HOST_H

#include "mcp/exchange.h"
#include "httpd/config.h"
#include "dispatch/sender.h"

sz_host sz_host_make(request_rec *r, const sz_endpoint *endpoint,
                     sz_sender *sender);

#endif
