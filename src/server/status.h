/* SetHandler sezzlee-status: the operator's page and metrics. */
#ifndef SZ_SERVER_STATUS_H
#define SZ_SERVER_STATUS_H

void sz_status_register_hooks(void);

#endif
