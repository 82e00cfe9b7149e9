/* What each authentication module does, by the AuthType that selects it. Safe
 * from any thread. */
#ifndef SZ_AUTH_TYPE_H
#define SZ_AUTH_TYPE_H

#include <stdbool.h>
#include <string.h>

typedef struct {
    const char *name;
    /* Of the Authorization header that it reads: "Basic "; else NULL. */
    const char *scheme;

    /* Trying a credential changes nothing, so listing may do it. */
    bool is_repeatable;
    /* It refuses a credential that it has seen before. */
    bool accepts_once;
    /* The login is a session, whose cookie it rewrites to prolong it. */
    bool has_session;
    /* One user's Authorization header changes over time. */
    bool renews_header;
    /* The user's name is as the caller typed it, in any letter case. */
    bool takes_name_as_typed;
    /* A user comes with claims, which Require lines can test. */
    bool has_claims;
    /* Its tokens may pass through the cache of mod_oauth2. */
    bool uses_oauth2_cache;
    /* It admits OPTIONS without a credential. */
    bool exempts_options;
    /* It looks for a token in this request variable too; else NULL. */
    const char *token_variable;
} sz_auth_traits;

/* NULL for no type and for "None". Of a module that is not known, every trait
 * is false. */
const sz_auth_traits *sz_auth_traits_of(const char *auth_type);

/* `name` is spelt as in the table. `auth` may be NULL. */
static inline bool sz_auth_is(const sz_auth_traits *auth, const char *name)
{
    return auth && auth->name && strcmp(auth->name, name) == 0;
}

#endif
