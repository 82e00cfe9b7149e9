/* Lets a call be known again when a proxy rule sends it back to this server.
 * Its Sezzlee-Hop header then carries a random ticket, which all children
 * honour while the call runs and none afterwards. So a backend that echoes the
 * header gives nothing away. Safe from any thread. */
#ifndef SZ_HOP_TICKET_H
#define SZ_HOP_TICKET_H

#include "httpd.h"

#include "openapi/tool.h"

/* In post_config. Returns false, having logged why, on failure. */
bool sz_hop_tickets_prepare(void);

/* For the request of a call. The ticket ends with its pool. */
void sz_hop_ticket_issue(request_rec *r, const sz_tool *tool);

/* Whether `r` shows a ticket, good or not. */
bool sz_hop_has_ticket(const request_rec *r);

/* The tool of a good ticket, with its names alone; else NULL. */
const sz_tool *sz_hop_ticket_tool(request_rec *r);

#endif
