#include "httpd/auth_type.h"

#include "httpd.h"

static const sz_auth_traits types[] = {
    /* httpd's own */
    {.name = "Basic",
     .scheme = "Basic ",
     .is_repeatable = true,
     .takes_name_as_typed = true},
    {.name = "Digest",
     .scheme = "Digest ",
     .accepts_once = true,
     .renews_header = true},
    {.name = "form", .has_session = true, .takes_name_as_typed = true},

    /* mod_auth_gssapi and mod_auth_kerb */
    {.name = "GSSAPI",
     .scheme = "Negotiate ",
     .accepts_once = true,
     .renews_header = true},
    {.name = "Kerberos",
     .scheme = "Negotiate ",
     .accepts_once = true,
     .renews_header = true},

    /* mod_auth_openidc 2.4. mod_oauth2 answers "auth-openidc" as well. */
    {.name = "oauth20",
     .scheme = "Bearer ",
     .is_repeatable = true,
     .renews_header = true,
     .has_claims = true,
     .exempts_options = true},
    {.name = "openid-connect", .has_session = true, .has_claims = true},
    {.name = "auth-openidc",
     .scheme = "Bearer ",
     .has_session = true,
     .renews_header = true,
     .has_claims = true,
     .uses_oauth2_cache = true},

    /* mod_oauth2 3.3 */
    {.name = "oauth2",
     .scheme = "Bearer ",
     .is_repeatable = true,
     .renews_header = true,
     .has_claims = true,
     .uses_oauth2_cache = true,
     .token_variable = "access_token"},

    {.name = NULL}, /* any other */
};

const sz_auth_traits *sz_auth_traits_of(const char *auth_type)
{
    const sz_auth_traits *type = types;

    if (!auth_type || ap_cstr_casecmp(auth_type, "None") == 0) {
        return NULL;
    }
    while (type->name && ap_cstr_casecmp(auth_type, type->name) != 0) {
        type++;
    }
    return type;
}
