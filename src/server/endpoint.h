/* SetHandler sezzlee: MCP's Streamable HTTP transport, without sessions. */
#ifndef SZ_SERVER_ENDPOINT_H
#define SZ_SERVER_ENDPOINT_H

void sz_endpoint_register_hooks(void);

#endif
