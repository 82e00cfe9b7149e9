#include "endpoint/challenge.h"

#include "httpd.h"
#include "http_protocol.h"
#include "http_request.h"

#include "endpoint/oauth.h"
#include "gateway/token.h"

#define CHALLENGE_HEADER "WWW-Authenticate"

typedef struct {
    apr_pool_t *pool;
    apr_table_t *bearer;        /* its parameters, with their quotes */
    apr_array_header_t *others; /* challenges of other schemes */
} challenges;

/* Up to the next comma outside quotes. */
static apr_size_t parameter_len(const char *text)
{
    const char *at = text;

    for (bool is_quoted = false; *at && (is_quoted || *at != ','); at++) {
        if (*at == '\\' && at[1]) {
            at++;
        }
        else if (*at == '"') {
            is_quoted = !is_quoted;
        }
    }
    return (apr_size_t)(at - text);
}

static int read_challenge(void *baton, const char *name, const char *value)
{
    challenges *found = baton;
    const char *at = sz_after_bearer(value);

    (void)name;
    if (!at) {
        APR_ARRAY_PUSH(found->others, const char *) = value;
        return 1;
    }
    while (*(at += strspn(at, ", "))) {
        apr_size_t len = parameter_len(at);
        const char *rest = apr_pstrmemdup(found->pool, at, len);
        const char *parameter = ap_getword_nulls(found->pool, &rest, '=');

        if (*rest) {
            apr_table_setn(found->bearer, parameter, rest);
        }
        at += len;
    }
    return 1;
}

static void offer(challenges *found, const char *name, const char *value)
{
    if (!apr_table_get(found->bearer, name)) {
        apr_table_setn(found->bearer, name,
                       apr_pstrcat(found->pool, "\"", value, "\"", NULL));
    }
}

static const char *metadata_url(const char *resource, apr_pool_t *pool)
{
    const char *path = sz_oauth_resource_path(resource);

    return apr_psprintf(pool, "%.*s" SZ_OAUTH_METADATA_PATH "%s",
                        (int)(path - resource), resource, path);
}

/* The error names what is wrong with a token (RFC 6750, section 3.1), and
 * follows from the status. Another module's stays if it agrees. */
static void set_error(challenges *found, int status, bool has_token)
{
    const char *given = apr_table_get(found->bearer, "error");
    bool lacks_scope = status == HTTP_FORBIDDEN;
    bool blames_scope = given && ap_strstr_c(given, "insufficient_scope");

    if (!has_token || blames_scope != lacks_scope) {
        apr_table_unset(found->bearer, "error");
        apr_table_unset(found->bearer, "error_description");
    }
    if (has_token) {
        offer(found, "error",
              lacks_scope ? "insufficient_scope" : "invalid_token");
    }
}

static int write_parameter(void *baton, const char *name, const char *value)
{
    sz_buf *out = baton;

    sz_buf_puts(out, out->len ? ", " : "Bearer ");
    sz_buf_puts(out, name);
    sz_buf_putc(out, '=');
    sz_buf_puts(out, value);
    return 1;
}

/* Bearer goes first, since clients read only the first challenge. */
static void write_challenges(apr_table_t *headers, const challenges *found)
{
    sz_buf *bearer = sz_buf_make(found->pool, 256);

    apr_table_do(write_parameter, bearer, found->bearer, NULL);
    apr_table_set(headers, CHALLENGE_HEADER, sz_buf_cstr(bearer));
    for (int i = 0; i < found->others->nelts; i++) {
        apr_table_addn(headers, CHALLENGE_HEADER,
                       APR_ARRAY_IDX(found->others, i, const char *));
    }
}

static void merge(request_rec *r, request_rec *refused,
                  const sz_endpoint *endpoint)
{
    bool has_token = sz_token_of(refused) != NULL;

    /* Asking for more scope mends no other 403. */
    if (r->status == HTTP_FORBIDDEN
        && !(has_token && refused->user && endpoint->scopes->nelts)) {
        return;
    }

    challenges found = {r->pool, apr_table_make(r->pool, 4),
                        apr_array_make(r->pool, 1, sizeof(const char *))};
    apr_table_do(read_challenge, &found, r->err_headers_out, CHALLENGE_HEADER,
                 NULL);
    set_error(&found, r->status, has_token);
    offer(&found, "resource_metadata",
          metadata_url(endpoint->resource, r->pool));
    if (endpoint->scopes->nelts) {
        offer(&found, "scope",
              apr_array_pstrcat(r->pool, endpoint->scopes, ' '));
    }
    write_challenges(r->err_headers_out, &found);
}

/* With an ErrorDocument, the endpoint's request is an earlier one. Not inlined,
 * so that other responses skip its prologue. */
__attribute__((noinline)) static void amend_refusal(request_rec *r)
{
    for (request_rec *refused = r; refused; refused = refused->prev) {
        const sz_location *location =
            refused->uri ? sz_config_find(r->server, refused->uri) : NULL;

        if (location && location->endpoint && location->endpoint->resource) {
            merge(r, refused, location->endpoint);
            return;
        }
    }
}

static void check_response(request_rec *r)
{
    if (r->status == HTTP_UNAUTHORIZED || r->status == HTTP_FORBIDDEN) {
        amend_refusal(r);
    }
}

void sz_challenge_register_hooks(void)
{
    /* httpd runs one for its own error page, the other for a local one. */
    ap_hook_insert_error_filter(check_response, NULL, NULL, APR_HOOK_LAST);
    ap_hook_insert_filter(check_response, NULL, NULL, APR_HOOK_LAST);
}
