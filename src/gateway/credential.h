/* SezzleeCredential and SezzleeTokenExchange. A call passes its route's access
 * checks as the caller; only its handler sees the API's credential. For the
 * thread that sends the call. */
#ifndef SZ_CREDENTIAL_H
#define SZ_CREDENTIAL_H

#include "call/call.h"
#include "httpd/config.h"

void sz_credential_register_hooks(void);

/* For check_config. Returns NULL, or which line names no API. */
const char *sz_credential_check(const sz_endpoint *endpoint, apr_pool_t *pool);

/* Have `request` get the credential of the API with this name=, if that has
 * one. `r` is the endpoint's request, and `api` may be NULL. */
void sz_credential_attach(sz_request *request, request_rec *r,
                          const sz_endpoint *endpoint, const char *api,
                          apr_pool_t *pool);

/* Once the call has its response. Returns false, with the refusal in `answer`,
 * if there was no credential to be had. Else masks any echo of it, and of the
 * secrets among the server's own arguments. */
bool sz_credential_review(const sz_call *call, sz_answer *answer,
                          apr_pool_t *pool);

extern const command_rec sz_credential_directives[];

#endif
