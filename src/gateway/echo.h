/* A backend's echo of a secret that the agent was never given. One thread at a
 * time. */
#ifndef SZ_ECHO_H
#define SZ_ECHO_H

#include "result/capture.h"

/* The secret in a credential's value: "abc" in "Bearer abc" or "id=abc". Empty
 * when it is so short that it could occur by chance. */
sz_str sz_secret_part(const char *value);

/* Write asterisks over `secret` in the headers and the body, in place. */
void sz_echo_mask(const sz_response *response, const char *secret,
                  apr_pool_t *pool);

#endif
