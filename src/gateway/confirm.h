/* SezzleeConfirm. A question leaves a note in the store, under a key made of
 * the caller and the request; its yes takes that note away. For the thread that
 * has `r`, the endpoint's request. */
#ifndef SZ_CONFIRM_H
#define SZ_CONFIRM_H

#include "call/call.h"
#include "httpd/config.h"

/* For check_config. Returns NULL, or which line cannot be applied. */
const char *sz_confirm_prepare(sz_endpoint *endpoint, apr_pool_t *pool);

/* Returns whether the composed call may be sent. If not, `answer` has the
 * refusal, and call->question is set when the client can ask its user. */
bool sz_confirm(request_rec *r, const sz_endpoint *endpoint, sz_call *call,
                sz_answer *answer, apr_pool_t *pool);

extern const command_rec sz_confirm_directives[];

#endif
