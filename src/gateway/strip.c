#include "gateway/strip.h"

#include "http_core.h"

#include "base/ascii.h"
#include "base/buf.h"
#include "base/header_role.h"
#include "curation/argument_rules.h"
#include "httpd/auth_type.h"

typedef struct {
    request_rec *r;
    const apr_table_t *sent;
    sz_names scheme_headers;
    const apr_array_header_t *rules; /* of sz_argument_rule */
    sz_str token;                    /* of the caller's Authorization */
    const char *connection;          /* names what a proxy would drop */
    apr_table_t *kept;
} stripping;

static bool holds_token(const stripping *strip, const char *value)
{
    return strip->token.len
           && memmem(value, strlen(value), strip->token.ptr, strip->token.len);
}

/* By a line such as OIDCClaimPrefix. */
static bool is_configured_claim(const stripping *strip, const char *name)
{
    for (int i = 0; i < strip->rules->nelts; i++) {
        const sz_argument_rule *rule =
            &APR_ARRAY_IDX(strip->rules, i, sz_argument_rule);

        if (!rule->tool_glob && sz_header_fits(name, rule->name)) {
            return true;
        }
    }
    return false;
}

static bool is_callers(const stripping *strip, const char *name,
                       const char *value)
{
    if (holds_token(strip, value)
        || ap_find_token(strip->r->pool, strip->connection, name)) {
        return true;
    }

    sz_header_role role = sz_header_role_of(name, strip->scheme_headers);
    if (role == SZ_ROLE_PLAIN) {
        return false;
    }
    if (sz_header_is_vouched(name) || is_configured_claim(strip, name)) {
        return true;
    }

    /* The others are arguments, or the operator's RequestHeader. */
    const char *sent = apr_table_get(strip->sent, name);
    return role >= SZ_ROLE_IDENTITY
           && ((sent && !strcmp(sent, value))
               || !ap_cstr_casecmp(name, "Authorization"));
}

static bool has_cookie(const char *cookies, sz_str wanted)
{
    for (sz_str rest = sz_str_of(cookies ? cookies : ""); rest.len;) {
        sz_str cookie = sz_str_cut(&rest, ';');

        if (sz_str_equals(sz_str_trim(sz_str_cut(&cookie, '=')), wanted)) {
            return true;
        }
    }
    return false;
}

/* The cookies that the caller did not send are arguments. */
static void keep_own_cookies(const stripping *strip, const char *cookies)
{
    const char *sent = apr_table_get(strip->sent, "Cookie");
    sz_buf *own = sz_buf_make(strip->r->pool, 0);

    for (sz_str rest = sz_str_of(cookies); rest.len;) {
        sz_str cookie = sz_str_trim(sz_str_cut(&rest, ';'));
        sz_str value = cookie;

        if (!has_cookie(sent, sz_str_trim(sz_str_cut(&value, '=')))) {
            sz_buf_puts(own, own->len ? "; " : "");
            sz_buf_add(own, cookie);
        }
    }
    if (own->len) {
        apr_table_add(strip->kept, "Cookie", sz_buf_cstr(own));
    }
}

static int sift_header(void *baton, const char *name, const char *value)
{
    const stripping *strip = baton;

    if (!ap_cstr_casecmp(name, "Cookie")) {
        keep_own_cookies(strip, value);
    }
    else if (ap_cstr_casecmp(name, "Connection") != 0
             && !is_callers(strip, name, value)) {
        apr_table_addn(strip->kept, name, value);
    }
    return 1;
}

/* Rewrite rules copy headers to HTTP_*, and each internal redirect adds a
 * REDIRECT_. Claims stay, as REMOTE_USER does, since logs use them. */
static bool is_callers_variable(const stripping *strip, const char *name,
                                const char *value)
{
    while (!strncmp(name, "REDIRECT_", strlen("REDIRECT_"))) {
        name += strlen("REDIRECT_");
    }
    if (!strncmp(name, "HTTP_", strlen("HTTP_"))
        && sz_header_role_of(name + strlen("HTTP_"), strip->scheme_headers)
               >= SZ_ROLE_IDENTITY) {
        return true;
    }
    /* OIDC_access_token, OIDC_refresh_token and OIDC_id_token. */
    return holds_token(strip, value)
           || (sz_ascii_starts(sz_str_of(name), "OIDC_")
               && sz_ascii_ends(sz_str_of(name), "_token"));
}

static int sift_variable(void *baton, const char *name, const char *value)
{
    const stripping *strip = baton;

    if (!value || !is_callers_variable(strip, name, value)) {
        apr_table_addn(strip->kept, name, value);
    }
    return 1;
}

static apr_table_t *sift(stripping *strip, const apr_table_t *table,
                         apr_table_do_callback_fn_t *keep_entry)
{
    strip->kept =
        apr_table_make(strip->r->pool, apr_table_elts(table)->nelts + 1);
    apr_table_do(keep_entry, strip, table, NULL);
    return strip->kept;
}

/* Only one that the route has verified counts. Else a caller could choose it,
 * and so have any header removed. */
static sz_str verified_token(request_rec *r, const apr_table_t *sent)
{
    const sz_auth_traits *login = sz_auth_traits_of(ap_auth_type(r));
    const char *header = apr_table_get(sent, "Authorization");

    if (!r->user || !*r->user || !login || !login->scheme || !header
        || !sz_ascii_starts(sz_str_of(header), login->scheme)) {
        return (sz_str){0};
    }
    return sz_str_trim(sz_str_of(header + strlen(login->scheme)));
}

void sz_strip_caller(request_rec *r, const apr_table_t *sent,
                     const sz_endpoint *endpoint)
{
    stripping strip = {
        .r = r,
        .sent = sent,
        .scheme_headers = endpoint->service.catalog->credential_headers,
        .rules = endpoint->plan.rules,
        .token = verified_token(r, sent),
        .connection = apr_table_get(r->headers_in, "Connection"),
    };

    r->headers_in = sift(&strip, r->headers_in, sift_header);
    r->subprocess_env = sift(&strip, r->subprocess_env, sift_variable);
}
