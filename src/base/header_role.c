#include "base/header_role.h"

#include "apr_lib.h"

#include "base/ascii.h"

/* A longer name is judged by its start. */
#define LONGEST_NAME 127

static const char *const plain_headers[] = {"accept*",
                                            "baggage",
                                            "cache-control",
                                            "dnt",
                                            "forwarded",
                                            "host",
                                            "origin",
                                            "pragma",
                                            "priority",
                                            "referer",
                                            "sec-*",
                                            "traceparent",
                                            "tracestate",
                                            "user-agent",
                                            "via",
                                            "x-forwarded-for",
                                            "x-forwarded-host",
                                            "x-forwarded-port",
                                            "x-forwarded-proto",
                                            "x-forwarded-server",
                                            "x-real-ip",
                                            "x-request-id"};

/* Without a leading "x-". */
static const char *const vouched_headers[] = {
    /* httpd's modules. */
    "oidc-*", "oauth2-*", "mellon-*", "shib-*", "cas-user", "ssl-client-*",
    /* Conventions. */
    "remote-user*", "remote-group*", "remote-name", "remote-email",
    "remote-login", "remote-role*", "remote-extra-*", "remote-uid",
    "auth-user*", "auth-email", "auth-group*", "auth-role*", "auth-subject",
    "auth-name", "auth-request-*", "authenticated-*", "webauth-*", "sso-*",
    "forwarded-user*", "forwarded-email", "forwarded-group*",
    "forwarded-preferred-username", "forwarded-access-token",
    "forwarded-client-cert", "forwarded-tls-client-cert*", "proxy-user*",
    "proxy-role*", "proxy-remote-user", "impersonate-*", "jwt-claim*",
    "jwt-payload", "jwt-assertion", "claim-*", "client-cert*", "client-dn",
    "client-verify", "userinfo",
    /* Products. */
    "amzn-oidc-*", "amzn-mtls-*", "apigateway-api-userinfo", "arr-clientcert",
    "authentik-*", "cf-access-authenticated-*", "cf-access-jwt-assertion",
    "consumer-id", "consumer-custom-id", "consumer-username", "consumer-groups",
    "credential-identifier", "credential-username", "endpoint-api-userinfo",
    "goog-authenticated-user-*", "goog-iap-*", "iv-user*", "iv-groups",
    "iv-creds", "ms-client-principal*", "ms-token-*", "oam-remote-user",
    "pomerium-*", "sandstorm-*", "sm-user*", "sm-universalid",
    "tailscale-user-*", "token-user-*", "vouch-*"};

/* Only after "x-": without it, these are everyday parameters. */
static const char *const vouched_extensions[] = {
    "user",     "user-id",    "userid",      "user-name",
    "username", "user-email", "user-group*", "user-role*",
    "email",    "groups",     "roles",       "subject"};

static const char *const incidental_words[] = {
    "user-agent", "idempotency", "request-id", "requestid",
    "trace",      "client-ip",   "clientip",   "client-port"};

static const char *const secret_words[] = {
    "assertion", "authorization", "bearer", "cookie", "cred",
    "jwt",       "key",           "otp",    "pass",   "secret",
    "session",   "signature",     "ticket", "token"};

static const char *const scope_words[] = {
    "access", "account", "cert",     "client", "consumer", "customer",
    "email",  "group",   "identity", "login",  "org",      "principal",
    "role",   "subject", "tenant",   "user"};

/* Load balancers renew these as the calls go by. */
static const char *const plain_cookies[] = {"awsalb*", "--cf-bm"};

static const char *const session_words[] = {
    "sess",     "auth",      "token",    "jwt",
    "login",    "logged-in", "remember", "oidc",
    "identity", "saml",      "mellon",   "ticket",
    "sso",      "apikey",    "api-key",  "aspnetcore.cookies"};

static char fold(char byte)
{
    return (char)(byte == '_' ? '-' : apr_tolower(byte));
}

/* The result is in `buffer`, and ends in NUL. */
static sz_str fold_name(sz_str name, char buffer[LONGEST_NAME + 1])
{
    apr_size_t len = name.len < LONGEST_NAME ? name.len : LONGEST_NAME;

    for (apr_size_t i = 0; i < len; i++) {
        buffer[i] = fold(name.ptr[i]);
    }
    buffer[len] = '\0';
    return (sz_str){buffer, len};
}

static bool holds_any(sz_str folded, const char *const *words, apr_size_t count)
{
    for (apr_size_t i = 0; i < count; i++) {
        if (strstr(folded.ptr, words[i])) {
            return true;
        }
    }
    return false;
}

#define HOLDS_ANY(folded, words) holds_any(folded, words, SZ_COUNT_OF(words))

static bool is_vouched(sz_str folded)
{
    if (!sz_ascii_starts(folded, "x-")) {
        return SZ_ASCII_IS_AMONG(folded, vouched_headers);
    }
    sz_str rest = sz_str_after(folded, strlen("x-"));

    return SZ_ASCII_IS_AMONG(rest, vouched_headers)
           || SZ_ASCII_IS_AMONG(rest, vouched_extensions);
}

bool sz_header_is_among(const char *name, const char *const *names,
                        apr_size_t count)
{
    char buffer[LONGEST_NAME + 1];
    sz_str text = sz_str_of(name);

    return sz_ascii_is_among(
        sz_str_has(text, '_') ? fold_name(text, buffer) : text, names, count);
}

bool sz_header_is_vouched(const char *name)
{
    char buffer[LONGEST_NAME + 1];

    return is_vouched(fold_name(sz_str_of(name), buffer));
}

sz_header_role sz_header_role_of(const char *name, sz_names scheme_headers)
{
    char buffer[LONGEST_NAME + 1];
    sz_str folded = fold_name(sz_str_of(name), buffer);

    for (apr_size_t i = 0; i < scheme_headers.count; i++) {
        if (sz_header_names_match(sz_str_of(name),
                                  sz_str_of(scheme_headers.items[i]))) {
            return SZ_ROLE_CREDENTIAL;
        }
    }
    if (SZ_ASCII_IS_AMONG(folded, plain_headers)) {
        return SZ_ROLE_PLAIN;
    }
    if (HOLDS_ANY(folded, incidental_words)) {
        return SZ_ROLE_UNKNOWN;
    }
    if (HOLDS_ANY(folded, secret_words)) {
        return SZ_ROLE_CREDENTIAL;
    }
    if (is_vouched(folded)) {
        return SZ_ROLE_IDENTITY;
    }
    /* X-Auth is a secret, where X-Auth-User above is a name. */
    if (strstr(folded.ptr, "auth")) {
        return SZ_ROLE_CREDENTIAL;
    }
    return HOLDS_ANY(folded, scope_words) ? SZ_ROLE_SCOPE : SZ_ROLE_UNKNOWN;
}

sz_header_role sz_cookie_role_of(sz_str name)
{
    char buffer[LONGEST_NAME + 1];
    sz_str folded = fold_name(name, buffer);

    if (SZ_ASCII_IS_AMONG(folded, plain_cookies)) {
        return SZ_ROLE_PLAIN;
    }
    /* A CSRF token proves nothing without the session beside it. */
    if (strstr(folded.ptr, "srf")) {
        return SZ_ROLE_UNKNOWN;
    }
    return HOLDS_ANY(folded, session_words) || sz_ascii_ends(folded, "sid")
               ? SZ_ROLE_CREDENTIAL
               : SZ_ROLE_UNKNOWN;
}

bool sz_header_names_match(sz_str a, sz_str b)
{
    if (a.len != b.len) {
        return false;
    }
    for (apr_size_t i = 0; i < a.len; i++) {
        if (fold(a.ptr[i]) != fold(b.ptr[i])) {
            return false;
        }
    }
    return true;
}

bool sz_header_fits(const char *name, const char *pattern)
{
    sz_str text = sz_str_of(name);
    sz_str start = {pattern, strcspn(pattern, "*")};

    if (pattern[start.len] && text.len > start.len) {
        text.len = start.len;
    }
    return sz_header_names_match(text, start);
}
