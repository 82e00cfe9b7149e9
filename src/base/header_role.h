/* What the name of a request's header or cookie says about its value. A backend
 * may take any header for a credential, while proxies and tracers add headers
 * that change with each request; only their names tell them apart. Letter case
 * does not count, and '_' is '-', as for CGI-style backends. Safe from any
 * thread. */
#ifndef SZ_HEADER_ROLE_H
#define SZ_HEADER_ROLE_H

#include "base/str.h"

/* In order: the later, the surer it is that the value depends on who calls. */
typedef enum {
    SZ_ROLE_PLAIN,     /* never a login: Accept-Language, Traceparent */
    SZ_ROLE_UNKNOWN,   /* nothing in its name tells */
    SZ_ROLE_SCOPE,     /* may say for whom: X-Tenant, X-Customer-Id */
    SZ_ROLE_IDENTITY,  /* a proxy's word on who calls: X-Remote-User, a claim */
    SZ_ROLE_CREDENTIAL /* a secret: Authorization, Cookie, X-Api-Key */
} sz_header_role;

/* `scheme_headers` are those that security schemes name, and so credentials. */
sz_header_role sz_header_role_of(const char *name, sz_names scheme_headers);

/* Whether backends take this header on trust from the proxy in front. That is
 * so for SZ_ROLE_IDENTITY, and for credentials such as OIDC_access_token. */
bool sz_header_is_vouched(const char *name);

/* SZ_ROLE_PLAIN for a load balancer's, SZ_ROLE_CREDENTIAL for one that looks
 * like a session or a login, else SZ_ROLE_UNKNOWN. */
sz_header_role sz_cookie_role_of(sz_str name);

/* Like sz_ascii_is_among(), for `names` that are written with '-'. */
bool sz_header_is_among(const char *name, const char *const *names,
                        apr_size_t count);

#define SZ_HEADER_IS_AMONG(name, names)                                        \
    sz_header_is_among((name), (names), SZ_COUNT_OF(names))

/* Whether some backend would take these for one header. */
bool sz_header_names_match(sz_str a, sz_str b);

/* The same for a `pattern` that may end in '*'. */
bool sz_header_fits(const char *name, const char *pattern);

#endif
