/* A backend's echo of a secret that the agent was never given. One thread at a
 * time. */
#ifndef SZ_ECHO_H
#define SZ_ECHO_H

#include "result/capture.h"

/* Write asterisks over `secret` in the headers and the body, in place. */
void sz_echo_mask(const sz_response *response, const char *secret,
                  apr_pool_t *pool);

#endif
