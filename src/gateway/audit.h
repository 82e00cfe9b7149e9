/* SezzleeAuditLog: one line of JSON for each tool call. For the thread that has
 * `r`, the endpoint's request. */
#ifndef SZ_AUDIT_H
#define SZ_AUDIT_H

#include "httpd/config.h"
#include "mcp/server.h"

void sz_audit_register_hooks(void);

/* For an endpoint that has an audit log. A failure is only counted. */
void sz_audit_record(request_rec *r, const sz_endpoint *endpoint,
                     const sz_call_record *record);

extern const command_rec sz_audit_directives[];

#endif
