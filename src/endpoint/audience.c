#include "endpoint/audience.h"

#include "http_request.h"

#include "gateway/token.h"
#include "httpd/arrival.h"
#include "httpd/log.h"

#define JUDGING_NOTE "sezzlee-judging-token"

static bool is_same_url(const char *one, const char *other)
{
    return sz_config_is_same_path(one, other)
           || sz_config_is_same_path(other, one);
}

/* Whether the token has such a claim, and it names none of `own`. */
static bool names_only_others(const apr_array_header_t *claim,
                              const apr_array_header_t *own)
{
    for (int i = 0; i < claim->nelts; i++) {
        for (int j = 0; j < own->nelts; j++) {
            if (is_same_url(APR_ARRAY_IDX(claim, i, const char *),
                            APR_ARRAY_IDX(own, j, const char *))) {
                return false;
            }
        }
    }
    return claim->nelts > 0;
}

static bool has_all(const apr_array_header_t *granted,
                    const apr_array_header_t *wanted)
{
    for (int i = 0; i < wanted->nelts; i++) {
        if (!ap_array_str_contains(granted,
                                   APR_ARRAY_IDX(wanted, i, const char *))) {
            return false;
        }
    }
    return true;
}

/* For a token that the endpoint's rules refuse. One that has every scope and
 * no audience was refused for that. */
static int status_of_refusal(const request_rec *r, const sz_endpoint *endpoint,
                             sz_json claims)
{
    bool lacks_audience =
        !sz_token_claim(r, claims, "aud")->nelts && endpoint->scopes->nelts
        && has_all(sz_token_claim(r, claims, "scope"), endpoint->scopes);

    return lacks_audience
                   || names_only_others(sz_token_claim(r, claims, "iss"),
                                        endpoint->issuers)
               ? HTTP_UNAUTHORIZED
               : HTTP_FORBIDDEN;
}

/* Not inlined, so that other requests skip its prologue. */
__attribute__((noinline)) static int judge_token(request_rec *r,
                                                 const sz_endpoint *endpoint)
{
    const char *token = sz_token_of(r);

    if (!token || !r->user || !*r->user
        || apr_table_get(r->notes, JUDGING_NOTE)) {
        return DECLINED;
    }

    sz_json claims = sz_token_claims(token, r->pool);
    if (names_only_others(sz_token_claim(r, claims, "aud"),
                          endpoint->audiences)) {
        ap_log_rerror(APLOG_MARK, APLOG_NOTICE, 0, r,
                      SZ_LOGNO(0440) "the audience of the token of %s is not "
                                     "%s, nor an audience= of SezzleeResource",
                      ap_escape_logitem(r->pool, r->user), endpoint->resource);
        return HTTP_UNAUTHORIZED;
    }

    /* The first hook to answer ends the phase, so the others run from here. */
    apr_table_setn(r->notes, JUDGING_NOTE, "1");
    int status = ap_run_auth_checker(r);
    apr_table_unset(r->notes, JUDGING_NOTE);

    return status == HTTP_UNAUTHORIZED || status == HTTP_FORBIDDEN
               ? status_of_refusal(r, endpoint, claims)
               : status;
}

static int check_token(request_rec *r)
{
    const sz_arrival *arrival = sz_arrival_of(r);
    const sz_endpoint *endpoint =
        arrival && arrival->location ? arrival->location->endpoint : NULL;

    return endpoint && endpoint->resource ? judge_token(r, endpoint) : DECLINED;
}

void sz_audience_register_hooks(void)
{
    ap_hook_check_authz(check_token, NULL, NULL, APR_HOOK_REALLY_FIRST,
                        AP_AUTH_INTERNAL_PER_CONF);
}
