#include "store/caller_key.h"

#include "http_core.h"
#include "http_ssl.h"

#include "base/digest.h"
#include "base/header_role.h"
#include "dispatch/caller.h"
#include "httpd/auth_type.h"

/* A subscriber is given at least a /64, and may use any address in it. */
#define IPV6_NETWORK_BYTES 8

/* Whether a header, whose name is in lower case, is a part of the key. */
typedef bool header_test(const char *name, sz_names scheme_headers);

static bool may_identify(const char *name, sz_names scheme_headers)
{
    return sz_header_role_of(name, scheme_headers) >= SZ_ROLE_SCOPE;
}

static bool holds_any(const char *text, const char *const *words,
                      apr_size_t count)
{
    for (apr_size_t i = 0; i < count; i++) {
        if (ap_strstr_c(text, words[i])) {
            return true;
        }
    }
    return false;
}

/* These words define format 1, and so never change. */
static bool is_in_format_1(const char *name, sz_names scheme_headers)
{
    static const char *const counted[] = {
        "access", "account",   "auth",  "cert",   "client",   "cookie",
        "cred",   "email",     "group", "jwt",    "identity", "key",
        "org",    "pass",      "role",  "secret", "tenant",   "session",
        "token",  "principal", "user"};
    static const char *const left_out[] = {
        "user-agent", "idempotency", "request-id",  "requestid",
        "trace",      "client-ip",   "client-port", "clientip"};

    (void)scheme_headers;
    return holds_any(name, counted, SZ_COUNT_OF(counted))
           && !holds_any(name, left_out, SZ_COUNT_OF(left_out));
}

/* Of the module that named the user; all false when none did. */
static sz_auth_traits login_traits(request_rec *r, const char *user)
{
    const sz_auth_traits *traits =
        user ? sz_auth_traits_of(ap_auth_type(r)) : NULL;

    return traits ? *traits : (sz_auth_traits){0};
}

/* The main server's name is the machine's, and so differs between nodes. */
static const char *site_of(const server_rec *server)
{
    return server->is_virtual && server->server_hostname
               ? server->server_hostname
               : "";
}

void sz_caller_key_add_endpoint(sz_buf *fields, const sz_endpoint *endpoint)
{
    const char *site = site_of(endpoint->server);
    apr_uint64_t namesakes = 0;

    /* Virtual hosts may differ in their address alone. */
    for (int id = 0; id < endpoint->id; id++) {
        const sz_endpoint *other =
            APR_ARRAY_IDX(sz_config_endpoints(), id, sz_endpoint *);

        namesakes += !strcmp(site_of(other->server), site)
                     && !strcmp(other->path, endpoint->path);
    }
    sz_buf_put_number(fields, namesakes);
    sz_digest_add_field(fields, site);
    sz_digest_add_field(fields, endpoint->path);
}

static const char *tls_variable(request_rec *r, const char *name)
{
    const char *value =
        ap_ssl_conn_is_ssl(r->connection)
            ? ap_ssl_var_lookup(r->pool, r->server, r->connection, r, name)
            : NULL;

    return value ? value : "";
}

static bool has_verified_certificate(request_rec *r)
{
    return !strcmp(tls_variable(r, "SSL_CLIENT_VERIFY"), "SUCCESS");
}

/* SSLUserName also names the holder of a certificate that nobody vouches for,
 * and mod_auth_openidc gives an anonymous caller an empty name. */
static const char *proven_user(request_rec *r)
{
    if (!r->user || !*r->user) {
        return NULL;
    }

    /* Older versions of mod_ssl leave the type unset. */
    bool is_from_certificate =
        r->ap_auth_type ? !strcmp(r->ap_auth_type, "ClientCert")
                        : *tls_variable(r, "SSL_CLIENT_M_SERIAL") != '\0';
    return is_from_certificate && !has_verified_certificate(r) ? NULL : r->user;
}

static void add_network(sz_buf *fields, const request_rec *r)
{
    const apr_sockaddr_t *address = r->useragent_addr;
    sz_str bytes = {address->ipaddr_ptr, (apr_size_t)address->ipaddr_len};

#if APR_HAVE_IPV6
    if (address->family == APR_INET6) {
        bytes = IN6_IS_ADDR_V4MAPPED(&address->sa.sin6.sin6_addr)
                    ? (sz_str){bytes.ptr + bytes.len - 4, 4}
                    : (sz_str){bytes.ptr, IPV6_NETWORK_BYTES};
    }
#endif
    sz_digest_add_field(fields, "network");
    sz_buf_add(fields, bytes);
}

void sz_caller_key_add_proven(sz_buf *fields, request_rec *r)
{
    const char *user = proven_user(r);

    if (user) {
        /* A directory server admits alice as Alice and as " alice" too. */
        char *spelling = apr_pstrdup(r->pool, user);

        if (login_traits(r, user).takes_name_as_typed) {
            apr_collapse_spaces(spelling, spelling);
            ap_str_tolower(spelling);
        }
        sz_digest_add_field(fields, "user");
        sz_digest_add_field(fields, spelling);
    }
    else if (has_verified_certificate(r)) {
        sz_digest_add_field(fields, "certificate");
        sz_digest_add_field(fields, tls_variable(r, "SSL_CLIENT_I_DN"));
        sz_digest_add_field(fields, tls_variable(r, "SSL_CLIENT_S_DN"));
    }
    else {
        add_network(fields, r);
    }
}

static void push_cookies(apr_array_header_t *lines, const char *cookies)
{
    while (*(cookies += strspn(cookies, "; "))) {
        const char *cookie = ap_getword(lines->pool, &cookies, ';');
        sz_str name = {cookie, strcspn(cookie, "=")};

        if (sz_cookie_role_of(name) != SZ_ROLE_PLAIN) {
            APR_ARRAY_PUSH(lines, const char *) =
                apr_pstrcat(lines->pool, "cookie:", cookie, NULL);
        }
    }
}

/* Sorted, since a proxy may reorder them. Returns how many were added. */
static int add_headers(sz_buf *fields, request_rec *r, const char *user,
                       header_test *counts, sz_names scheme_headers)
{
    /* A caller whose token or session is renewed stays the same caller. */
    sz_auth_traits login = login_traits(r, user);
    const apr_array_header_t *headers =
        apr_table_elts(sz_caller_of(r)->headers);
    apr_array_header_t *lines = apr_array_make(r->pool, 4, sizeof(char *));

    for (int i = 0; i < headers->nelts; i++) {
        const apr_table_entry_t *header =
            &APR_ARRAY_IDX(headers, i, apr_table_entry_t);
        char *name = apr_pstrdup(r->pool, header->key);

        ap_str_tolower(name);
        if (!strcmp(name, "cookie")) {
            push_cookies(lines, login.has_session ? "" : header->val);
        }
        else if (counts(name, scheme_headers)
                 && !(login.renews_header && !strcmp(name, "authorization"))) {
            APR_ARRAY_PUSH(lines, const char *) =
                apr_pstrcat(r->pool, name, ":", header->val, NULL);
        }
    }
    qsort(lines->elts, (apr_size_t)lines->nelts, sizeof(char *),
          sz_compare_texts);
    for (int i = 0; i < lines->nelts; i++) {
        sz_digest_add_field(fields, APR_ARRAY_IDX(lines, i, const char *));
    }
    return lines->nelts;
}

static void add_presented(sz_buf *fields, request_rec *r, header_test *counts,
                          sz_names scheme_headers)
{
    const char *user = proven_user(r);
    const char *certificate = tls_variable(r, "SSL_CLIENT_CERT");

    sz_digest_add_field(fields, site_of(r->server));
    sz_digest_add_field(fields, user);
    sz_digest_add_field(fields, certificate);
    /* A hosted agent's address changes between calls, so it is a last
     * resort. */
    if (!add_headers(fields, r, user, counts, scheme_headers) && !user
        && !*certificate) {
        add_network(fields, r);
    }
}

void sz_caller_key_add_identity(sz_buf *fields, request_rec *r,
                                const sz_endpoint *endpoint)
{
    add_presented(fields, r, may_identify,
                  endpoint->service.catalog->credential_headers);
}

void sz_caller_key_add_format_1(sz_buf *fields, request_rec *r)
{
    add_presented(fields, r, is_in_format_1, (sz_names){0});
}
