/* The two filters that stand where a call's connection would meet the network.
 * For the call's thread. */
#ifndef SZ_NETWORK_H
#define SZ_NETWORK_H

#include "dispatch/transfer.h"

void sz_network_register_filters(void);

void sz_network_attach(conn_rec *c, sz_transfer *transfer);

#endif
