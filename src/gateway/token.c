#include "gateway/token.h"

#include "apr_cstr.h"
#include "apr_encode.h"

#include "dispatch/caller.h"

const char *sz_after_bearer(const char *value)
{
    apr_size_t len = strlen("Bearer");

    if (!value || ap_cstr_casecmpn(value, "Bearer", len) != 0
        || (value[len] && value[len] != ' ')) {
        return NULL;
    }
    return value + len + strspn(value + len, " ");
}

const char *sz_token_of(request_rec *r)
{
    const sz_caller *caller = sz_caller_of(r);

    return sz_after_bearer(apr_table_get(
        caller ? caller->headers : r->headers_in, "Authorization"));
}

sz_json sz_token_claims(const char *token, apr_pool_t *pool)
{
    const char *start = ap_strchr_c(token, '.');
    const char *end = start ? ap_strchr_c(start + 1, '.') : NULL;
    sz_str payload = {0};

    if (end) {
        payload.ptr = apr_pdecode_base64(pool, start + 1, end - start - 1,
                                         APR_ENCODE_NONE, &payload.len);
    }
    return payload.ptr ? sz_json_parse(pool, payload, NULL) : (sz_json){0};
}

static const char *variable_of(const request_rec *r, const char *prefix,
                               const char *name)
{
    return apr_table_get(r->subprocess_env,
                         apr_pstrcat(r->pool, prefix, name, NULL));
}

apr_array_header_t *sz_token_claim(const request_rec *r, sz_json claims,
                                   const char *name)
{
    apr_array_header_t *words = apr_array_make(r->pool, 2, sizeof(char *));
    sz_json value = sz_json_member(claims, name);
    sz_json item;

    if (claims.type != SZ_JSON_OBJECT) {
        const char *text = variable_of(r, "OIDC_CLAIM_", name);

        if (text || (text = variable_of(r, "OAUTH2_CLAIM_", name))) {
            /* The first joins an array with commas; the second keeps JSON. */
            apr_cstr_split_append(words, text, " ,[]\"", false, r->pool);
        }
        return words;
    }
    if (value.type & (SZ_JSON_STRING | SZ_JSON_INTEGER | SZ_JSON_NUMBER)) {
        sz_str text = sz_json_text(r->pool, value);

        apr_cstr_split_append(words, sz_str_dup(r->pool, text), " ", false,
                              r->pool);
    }
    for (sz_json_iter at = sz_json_children(value);
         sz_json_next(&at, NULL, &item);) {
        if (item.type == SZ_JSON_STRING) {
            APR_ARRAY_PUSH(words, const char *) =
                sz_str_dup(r->pool, sz_json_string(r->pool, item));
        }
    }
    return words;
}
