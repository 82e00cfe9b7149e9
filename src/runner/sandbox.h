/* Confines the runner's process for good: it can compute, and use the socket
 * that is its standard input. */

#ifndef SZ_SANDBOX_H
#define SZ_SANDBOX_H

/* The memory limit counts from what the process has now. Returns NULL, or the
 * step that failed, with errno set; nothing may be run then. */
const char *sz_sandbox_enter(void);

#endif
