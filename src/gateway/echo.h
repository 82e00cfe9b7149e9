/* A backend's echo of a secret that the agent was never given. One thread at a
 * time. */
#ifndef SZ_ECHO_H
#define SZ_ECHO_H

#include "call/call.h"

/* The secret in a credential's value: "abc" in "Bearer abc" or "id=abc". Empty
 * when it is so short that it could occur by chance. */
sz_str sz_secret_part(const char *value);

/* Write asterisks over `secret` in the headers and the body, in place. */
void sz_echo_mask(const sz_response *response, sz_str secret);

/* The same for each fill or constant of the call that is a secret by its name,
 * or by a security scheme. A Link header repeats the whole query. */
void sz_echo_mask_supplied(const sz_call *call, apr_pool_t *pool);

#endif
