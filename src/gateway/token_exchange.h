/* RFC 8693: the caller's token for one that an API accepts, from a local path
 * that leads to the issuer. Safe from any thread of a child. */
#ifndef SZ_TOKEN_EXCHANGE_H
#define SZ_TOKEN_EXCHANGE_H

#include "httpd/config.h"

typedef struct {
    const sz_endpoint *endpoint;
    const char *path;
    const char *audience;
} sz_token_exchange;

/* Sets *token, in the pool of `r`, which is the call's request. Else returns
 * SZ_ACCOUNT_NOT_LINKED for a refusal, or SZ_BACKEND_UNAVAILABLE. */
sz_outcome sz_token_exchange_get(const sz_token_exchange *exchange,
                                 request_rec *r, const char *subject,
                                 const char **token);

/* The API has refused the token, so the next call gets a new one. */
void sz_token_exchange_forget(const sz_token_exchange *exchange, request_rec *r,
                              const char *subject);

#endif
