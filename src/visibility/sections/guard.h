/* What the operator declares of checks that listing cannot read: SezzleeGuard
 * and SezzleeHandlerGuard. Written while the configuration is read, then safe
 * from any thread. */
#ifndef SZ_GUARD_H
#define SZ_GUARD_H

#include "httpd/directive.h"

typedef enum {
    SZ_GUARD_UNDECLARED,
    SZ_GUARD_CALLER,  /* listing may run it */
    SZ_GUARD_DECLARED /* `anonymous` and `policies` stand in for it */
} sz_guard_kind;

typedef enum {
    SZ_ANONYMOUS_UNKNOWN,
    SZ_ANONYMOUS_YES,
    SZ_ANONYMOUS_NO
} sz_anonymous;

typedef struct {
    sz_declared as; /* for a provider; a handler's guard has no name */
    sz_guard_kind kind;
    sz_anonymous anonymous;
    apr_array_header_t *policies;    /* of const char * */
    const ap_directive_t *directive; /* whose `data` is this guard */
    apr_uint64_t methods;            /* of the <Limit> around it */
} sz_guard;

/* Forget the previous configuration's declarations. */
void sz_guard_reset(apr_pool_t *pconf);

/* The declaration for a provider in `server`, else in the main server, else
 * NULL. */
const sz_guard *sz_guard_find(const server_rec *server, const char *provider);

/* Returns NULL, or the file, line and cause of a declaration that names what
 * does not exist. */
const char *sz_guard_check_all(apr_pool_t *pool);

/* Whether the server's files have any SezzleeHandlerGuard. */
bool sz_guard_any_for_handler(void);

/* Whether running this provider changes state. */
bool sz_provider_has_side_effect(const char *name);

extern const command_rec sz_guard_directives[];

#endif
