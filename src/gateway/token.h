/* The caller's bearer token. Another module verifies it; this only reads it.
 * For the thread that has `r`. */
#ifndef SZ_TOKEN_H
#define SZ_TOKEN_H

#include "httpd.h"

#include "base/json.h"

/* What follows "Bearer" in a header's value, without the spaces before it; NULL
 * for another scheme. */
const char *sz_after_bearer(const char *value);

/* The token as it arrived at the endpoint, or NULL. */
const char *sz_token_of(request_rec *r);

/* The payload of a JWT; absent for any other token. */
sz_json sz_token_claims(const char *token, apr_pool_t *pool);

/* The words of a claim, as const char *, from `claims` or else as the module
 * that introspected an opaque token left them in the variables of `r`. */
apr_array_header_t *sz_token_claim(const request_rec *r, sz_json claims,
                                   const char *name);

#endif
