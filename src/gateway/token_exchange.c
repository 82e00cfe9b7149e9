#include "gateway/token_exchange.h"

#include <math.h>

#include "base/percent.h"
#include "base/pooled_json.h"
#include "base/secret_digest.h"
#include "dispatch/fetch.h"
#include "gateway/token.h"
#include "gateway/token_cache.h"
#include "httpd/log.h"
#include "store/counters.h"

#define MOST_REPLY_BYTES 65536
#define LONGEST_ERROR_CODE 40

/* In seconds. */
#define LONGEST_LIFE 3600
#define UNSTATED_LIFE 60

/* A token is dropped when this part of its life is left, so that it does not
 * expire on its way to the API. */
#define SPARE_PART 10

static sz_digest key_of(const sz_token_exchange *exchange, request_rec *r,
                        const char *subject)
{
    sz_buf *fields = sz_buf_make(r->pool, 2048);

    /* Each virtual host that inherits the endpoint may have its own issuer. */
    sz_digest_add_field(fields,
                        apr_psprintf(r->pool, "%pp %pp", exchange, r->server));
    sz_digest_add_field(fields, subject);
    return sz_digest_secret(sz_buf_str(fields));
}

static const sz_response *ask_issuer(const sz_token_exchange *exchange,
                                     request_rec *r, const char *subject)
{
    apr_table_t *headers = apr_table_make(r->pool, 2);
    sz_buf *form = sz_buf_make(r->pool, 2048);
    sz_request request;

    apr_table_setn(headers, "Accept", "application/json");
    apr_table_setn(headers, "Content-Type",
                   "application/x-www-form-urlencoded");
    sz_buf_puts(form,
                "grant_type=urn:ietf:params:oauth:grant-type:token-exchange"
                "&subject_token_type=urn:ietf:params:oauth:token-type:"
                "access_token&subject_token=");
    sz_percent_encode(form, sz_str_of(subject), "");
    sz_buf_puts(form, "&audience=");
    sz_percent_encode(form, sz_str_of(exchange->audience), "");

    sz_fetch fetch = {.method = "POST",
                      .target = exchange->path,
                      .headers = headers,
                      .body = sz_buf_str(form)};
    return sz_fetch_compose(&request, r, &fetch, r->pool)
               ? sz_fetch_send(r, &request, MOST_REPLY_BYTES, r->pool)
               : NULL;
}

/* NULL unless the reply has a bearer token that can stand in a header. */
static const char *bearer_token_in(json_t *reply)
{
    const char *token =
        json_string_value(json_object_get(reply, "access_token"));
    const char *type = json_string_value(json_object_get(reply, "token_type"));

    if (!token || !*token || !type || ap_cstr_casecmp(type, "Bearer") != 0
        || *ap_scan_vchar_obstext(token)) {
        return NULL;
    }
    return token;
}

/* In seconds from `now`; `unstated` if the token does not say. */
static double life_by_claim(const request_rec *r, sz_json claims,
                            apr_time_t now, double unstated)
{
    const apr_array_header_t *expiry = sz_token_claim(r, claims, "exp");

    return expiry->nelts ? strtod(APR_ARRAY_IDX(expiry, 0, char *), NULL)
                               - (double)now / APR_USEC_PER_SEC
                         : unstated;
}

static apr_time_t expiry_of(request_rec *r, json_t *reply, const char *subject,
                            apr_time_t asked)
{
    const json_t *stated = json_object_get(reply, "expires_in");
    sz_json claims = sz_token_claims(bearer_token_in(reply), r->pool);
    double life = UNSTATED_LIFE;

    /* Some issuers write the number as a string. */
    if (stated) {
        life = json_is_string(stated) ? strtod(json_string_value(stated), NULL)
                                      : json_number_value(stated);
    }
    if (claims.type == SZ_JSON_OBJECT) {
        life = fmin(life, life_by_claim(r, claims, asked, life));
    }
    life = fmin(life, life_by_claim(r, sz_token_claims(subject, r->pool), asked,
                                    UNSTATED_LIFE));
    life = fmax(0, fmin(life, LONGEST_LIFE));
    return asked + (apr_time_t)((life - life / SPARE_PART) * APR_USEC_PER_SEC);
}

/* Only the code is logged, since a description may quote a token. */
static sz_outcome report_failure(const sz_token_exchange *exchange,
                                 request_rec *r, int status, json_t *reply)
{
    const char *code = json_string_value(json_object_get(reply, "error"));
    bool is_refusal = status == HTTP_BAD_REQUEST || status == HTTP_UNAUTHORIZED
                      || status == HTTP_FORBIDDEN;

    if (!code || strlen(code) > LONGEST_ERROR_CODE
        || code[strspn(code, "abcdefghijklmnopqrstuvwxyz_")]) {
        code = "no bearer token";
    }
    if (is_refusal) {
        ap_log_rerror(APLOG_MARK, APLOG_NOTICE, 0, r,
                      SZ_LOGNO(0410) "%s refused a token for %s: status %d, %s",
                      exchange->path, exchange->audience, status, code);
        sz_counter_add(exchange->endpoint, SZ_COUNT_EXCHANGES_REFUSED);
        return SZ_ACCOUNT_NOT_LINKED;
    }
    ap_log_rerror(APLOG_MARK, APLOG_ERR, 0, r,
                  SZ_LOGNO(0411) "the token exchange at %s for %s failed: "
                                 "status %d, %s",
                  exchange->path, exchange->audience, status, code);
    sz_counter_add(exchange->endpoint, SZ_COUNT_EXCHANGES_FAILED);
    return SZ_BACKEND_UNAVAILABLE;
}

sz_outcome sz_token_exchange_get(const sz_token_exchange *exchange,
                                 request_rec *r, const char *subject,
                                 const char **token)
{
    sz_digest key = key_of(exchange, r, subject);
    apr_status_t cached = sz_token_cache_get(r, &key, token);

    if (cached != APR_NOTFOUND) {
        return cached == APR_SUCCESS ? SZ_OK : SZ_BACKEND_UNAVAILABLE;
    }

    apr_time_t asked = apr_time_now();
    const sz_response *response = ask_issuer(exchange, r, subject);
    bool is_whole = response && response->state == SZ_RESPONSE_WHOLE;
    int status = is_whole ? response->status : 0;
    json_t *reply =
        is_whole ? sz_pooled_json_parse(response->body, NULL, r->pool) : NULL;

    *token = status == HTTP_OK ? bearer_token_in(reply) : NULL;
    if (!*token) {
        sz_token_cache_put(r, &key, NULL, 0);
        return report_failure(exchange, r, status, reply);
    }
    sz_token_cache_put(r, &key, *token, expiry_of(r, reply, subject, asked));
    sz_counter_add(exchange->endpoint, SZ_COUNT_EXCHANGES_OK);
    return SZ_OK;
}

void sz_token_exchange_forget(const sz_token_exchange *exchange, request_rec *r,
                              const char *subject)
{
    sz_digest key = key_of(exchange, r, subject);

    sz_token_cache_put(r, &key, NULL, 0);
}
