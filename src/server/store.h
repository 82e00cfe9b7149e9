/* SezzleeStore: bytes that expire, shared by all children and, through Redis,
 * by all nodes. Safe from any thread once the server has started. */
#ifndef SZ_SERVER_STORE_H
#define SZ_SERVER_STORE_H

#include "httpd.h"
#include "http_config.h"

void sz_store_register_hooks(void);

/* The handler of SezzleeStore. */
const char *sz_store_set_provider(cmd_parms *cmd, void *dir_config,
                                  const char *argument);

/* Whether there is a store at all, up or down. Known from check_config on. */
int sz_store_is_available(void);

#endif
