/* SezzleeRateLimit, counted across children and nodes. Safe from any thread. */
#ifndef SZ_RATE_LIMIT_H
#define SZ_RATE_LIMIT_H

#include "httpd/config.h"

void sz_rate_limit_register_hooks(void);

/* Count one call by the caller of `r`. Returns 0 when it may go ahead, else
 * the seconds until one may. */
int sz_rate_limit_charge(request_rec *r, const sz_endpoint *endpoint);

extern const command_rec sz_rate_limit_directives[];

#endif
