/* Builds each endpoint's catalog while httpd checks its configuration, so that
 * a fault stops `httpd -t` as well as a start. */
#ifndef SZ_STARTUP_H
#define SZ_STARTUP_H

void sz_startup_register_hooks(void);

#endif
