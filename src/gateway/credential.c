#include "gateway/credential.h"

#include "ap_expr.h"
#include "http_protocol.h"
#include "http_request.h"

#include "base/ascii.h"
#include "base/header_role.h"
#include "base/list.h"
#include "compose/headers.h"
#include "dispatch/dispatch.h"
#include "gateway/echo.h"
#include "gateway/settings.h"
#include "gateway/strip.h"
#include "gateway/token.h"
#include "gateway/token_cache.h"
#include "gateway/token_exchange.h"
#include "httpd/arrival.h"
#include "httpd/hook.h"
#include "httpd/log.h"
#include "httpd/setting.h"
#include "httpd/shared.h"

#define MOST_HEADERS 8 /* of one API */

/* One line of either directive. */
typedef struct {
    const char *origin;
    const char *api;
    const char *header;
    const ap_expr_info_t *value; /* NULL for an exchange */
    sz_token_exchange exchange;
} sz_credential_rule;

/* Of one call. While that runs, the endpoint's request and pool may be another
 * thread's, so this has copies of what it needs. */
typedef struct sz_credential_swap {
    const sz_credential_rule *rules[MOST_HEADERS];
    int rule_count;
    const sz_endpoint *endpoint;
    const char *token;
    char *user;
    const apr_table_t *variables;

    /* Set during the call. */
    sz_outcome refusal;
    char *secrets[MOST_HEADERS];  /* on the heap; NULL for what is no secret */
    apr_table_t *callers_headers; /* while the handler has the others */
} sz_credential_swap;

static bool has_exchange;

static const sz_credential_rule *rule_at(const sz_gateway *gateway, int index)
{
    return APR_ARRAY_IDX(gateway->credentials, index, sz_credential_rule *);
}

static apr_status_t free_secrets(void *data)
{
    sz_credential_swap *swap = data;

    for (int i = 0; i < swap->rule_count; i++) {
        free(swap->secrets[i]);
    }
    return APR_SUCCESS;
}

void sz_credential_attach(sz_request *request, request_rec *r,
                          const sz_endpoint *endpoint, const char *api,
                          apr_pool_t *pool)
{
    const sz_gateway *gateway = endpoint->gateway;
    sz_credential_swap swap = {0};

    for (int i = 0; api && gateway && i < sz_list_count(gateway->credentials);
         i++) {
        if (!strcmp(rule_at(gateway, i)->api, api)) {
            swap.rules[swap.rule_count++] = rule_at(gateway, i);
        }
    }
    if (!swap.rule_count) {
        return;
    }
    swap.endpoint = endpoint;
    swap.token = sz_token_of(r);
    swap.user = r->user;
    swap.variables = apr_table_copy(pool, r->subprocess_env);
    request->swap = apr_pmemdup(pool, &swap, sizeof(swap));
    apr_pool_cleanup_register(pool, request->swap, free_secrets,
                              apr_pool_cleanup_null);
}

static char *user_of(const request_rec *r, const sz_credential_swap *swap)
{
    return r->user && *r->user ? r->user : swap->user;
}

/* What an expression sees. A route need not repeat the endpoint's login, nor
 * its variables. */
static request_rec subject_of(const request_rec *r,
                              const sz_credential_swap *swap)
{
    request_rec subject = *r;

    subject.user = user_of(r, swap);
    subject.subprocess_env =
        apr_table_overlay(r->pool, r->subprocess_env, swap->variables);
    /* At trace4, ap_expr logs each value. */
    subject.log = sz_silent_log();
    return subject;
}

static sz_outcome evaluate(const sz_credential_rule *rule, request_rec *r,
                           const sz_credential_swap *swap, const char **value)
{
    request_rec subject = subject_of(r, swap);
    const char *error = NULL;
    const char *text = ap_expr_str_exec(&subject, rule->value, &error);

    /* As when %{file:...} finds no file for this user. */
    if (error) {
        ap_log_rerror(APLOG_MARK, APLOG_NOTICE, 0, r,
                      SZ_LOGNO(0400) "%s: no credential for this caller: %s",
                      rule->origin, error);
        return SZ_ACCOUNT_NOT_LINKED;
    }

    sz_str rest = sz_str_of(text);
    while (rest.len && strchr("\r\n", rest.ptr[rest.len - 1])) {
        rest.len--;
    }
    /* "Bearer " is as empty as "". */
    if (!rest.len || rest.ptr[rest.len - 1] == ' ') {
        return SZ_ACCOUNT_NOT_LINKED;
    }
    if (sz_ascii_has_control(rest)) {
        ap_log_rerror(APLOG_MARK, APLOG_ERR, 0, r,
                      SZ_LOGNO(0401) "%s: the value has a control character",
                      rule->origin);
        return SZ_ACCOUNT_NOT_LINKED;
    }
    *value = sz_str_dup(r->pool, rest);
    return SZ_OK;
}

static sz_outcome find_value(const sz_credential_rule *rule, request_rec *r,
                             const sz_credential_swap *swap, const char **value)
{
    const char *token = NULL;

    if (rule->value) {
        return evaluate(rule, r, swap, value);
    }
    if (!swap->token || !*swap->token) {
        return SZ_ACCOUNT_NOT_LINKED;
    }

    sz_outcome outcome =
        sz_token_exchange_get(&rule->exchange, r, swap->token, &token);
    *value = apr_pstrcat(r->pool, "Bearer ", token, NULL);
    return outcome;
}

static void keep_secret(sz_credential_swap *swap, int index, const char *value,
                        const char *user)
{
    const sz_catalog *catalog = swap->endpoint->service.catalog;
    sz_str secret = sz_secret_part(value);

    if (secret.len && !(user && sz_str_is(secret, user))
        && sz_header_role_of(swap->rules[index]->header,
                             catalog->credential_headers)
               == SZ_ROLE_CREDENTIAL) {
        free(swap->secrets[index]);
        swap->secrets[index] = ap_calloc(1, secret.len + 1);
        memcpy(swap->secrets[index], secret.ptr, secret.len);
    }
}

static void set_header(request_rec *r, const char *name, const char *value)
{
    const apr_array_header_t *all = apr_table_elts(r->headers_in);

    /* A CGI-style backend takes X_Name for X-Name. */
    for (int i = 0; i < all->nelts;) {
        const char *other = APR_ARRAY_IDX(all, i, apr_table_entry_t).key;

        if (sz_header_names_match(sz_str_of(other), sz_str_of(name))) {
            apr_table_unset(r->headers_in, other);
        }
        else {
            i++;
        }
    }
    apr_table_setn(r->headers_in, name, value);
    /* httpd hides this one from CGI and FastCGI, but it is meant for them. */
    if (!ap_cstr_casecmp(name, "Authorization")) {
        apr_table_setn(r->subprocess_env, "HTTP_AUTHORIZATION", value);
    }
}

static sz_credential_swap *swap_of(const request_rec *r)
{
    const sz_request *request = sz_request_on(r->connection);

    return request && !r->main ? request->swap : NULL;
}

/* Not inlined, so that other requests skip its prologue. */
__attribute__((noinline)) static int swap_credentials(request_rec *r,
                                                      sz_credential_swap *swap)
{
    const char *values[MOST_HEADERS];
    /* An ErrorDocument serves a request that was refused, or has failed. */
    int count = r->status == HTTP_OK ? swap->rule_count : 0;

    for (int i = 0; i < count; i++) {
        swap->refusal = find_value(swap->rules[i], r, swap, &values[i]);
        if (swap->refusal != SZ_OK) {
            return swap->refusal == SZ_ACCOUNT_NOT_LINKED ? HTTP_FORBIDDEN
                                                          : HTTP_BAD_GATEWAY;
        }
        keep_secret(swap, i, values[i], user_of(r, swap));
    }
    swap->callers_headers = r->headers_in;
    sz_strip_caller(r, sz_request_on(r->connection)->caller_headers,
                    swap->endpoint);
    for (int i = 0; i < count; i++) {
        set_header(r, swap->rules[i]->header, values[i]);
    }
    /* mod_cache could not tell any more that the answer is one caller's. */
    r->no_cache = 1;
    return DECLINED;
}

/* The handler phase comes after every access check and every RequestHeader. A
 * rewrite in a directory has its checks still before it. */
static int before_handler(request_rec *r)
{
    sz_credential_swap *swap = swap_of(r);

    return swap && strcmp(r->handler, "redirect-handler") != 0
               ? swap_credentials(r, swap)
               : DECLINED;
}

/* An internal redirect is checked as the caller, and no log gets the secret. */
static void undo_swap(request_rec *r, sz_credential_swap *swap)
{
    request_rec *swapped = sz_final_request(r);

    apr_table_unset(swapped->subprocess_env, "HTTP_AUTHORIZATION");
    apr_table_unset(swapped->subprocess_env, "REDIRECT_HTTP_AUTHORIZATION");
    for (; swapped; swapped = swapped->prev) {
        swapped->headers_in = swap->callers_headers;
    }
    swap->callers_headers = NULL;
}

static int after_handler(request_rec *r)
{
    sz_credential_swap *swap = swap_of(r);

    if (swap && swap->callers_headers) {
        undo_swap(r, swap);
    }
    return DECLINED;
}

/* The API may have revoked a token before its time. */
static int before_log(request_rec *r)
{
    const sz_credential_swap *swap = swap_of(r);

    if (swap && swap->callers_headers && r->status == HTTP_UNAUTHORIZED) {
        for (int i = 0; swap->token && i < swap->rule_count; i++) {
            if (!swap->rules[i]->value) {
                sz_token_exchange_forget(&swap->rules[i]->exchange, r,
                                         swap->token);
            }
        }
    }
    return after_handler(r);
}

bool sz_credential_review(const sz_call *call, sz_answer *answer,
                          apr_pool_t *pool)
{
    const sz_credential_swap *swap = call->request.swap;

    sz_echo_mask_supplied(call, pool);
    if (!swap) {
        return true;
    }
    if (swap->refusal == SZ_ACCOUNT_NOT_LINKED) {
        sz_answer_fail(answer, SZ_ACCOUNT_NOT_LINKED,
                       "The user has no account at '%s' that is linked to "
                       "this login, so the call was not sent. Signing in "
                       "again does not help: tell the user.",
                       swap->rules[0]->api);
        return false;
    }
    if (swap->refusal != SZ_OK) {
        sz_answer_error(
            answer,
            &(sz_error){.outcome = swap->refusal,
                        .message = "The authorization server gave no token "
                                   "for this API, so the call was not sent. "
                                   "Try again later.",
                        .is_retryable = true});
        return false;
    }
    for (int i = 0; i < swap->rule_count; i++) {
        if (swap->secrets[i]) {
            sz_echo_mask(call->response, sz_str_of(swap->secrets[i]));
        }
    }
    return true;
}

static bool has_api(const sz_catalog *catalog, const char *name)
{
    for (apr_size_t i = 0; i < catalog->api_count; i++) {
        if (catalog->apis[i]->name && !strcmp(catalog->apis[i]->name, name)) {
            return true;
        }
    }
    return false;
}

const char *sz_credential_check(const sz_endpoint *endpoint, apr_pool_t *pool)
{
    for (int i = 0; i < sz_list_count(endpoint->gateway->credentials); i++) {
        const sz_credential_rule *rule = rule_at(endpoint->gateway, i);

        if (!has_api(endpoint->service.catalog, rule->api)) {
            return apr_psprintf(pool,
                                "%s: no SezzleeOpenAPI line of this endpoint "
                                "has name=%s",
                                rule->origin, rule->api);
        }
    }
    return NULL;
}

static int forget_exchanges(apr_pool_t *pconf, apr_pool_t *plog,
                            apr_pool_t *ptemp)
{
    (void)pconf;
    (void)plog;
    (void)ptemp;
    has_exchange = false;
    return OK;
}

static int start_cache(apr_pool_t *pconf, apr_pool_t *plog, apr_pool_t *ptemp,
                       server_rec *server)
{
    (void)plog;
    (void)ptemp;
    return !has_exchange || sz_shared_is_rehearsal()
                   || sz_token_cache_start(server, pconf) == APR_SUCCESS
               ? OK
               : HTTP_INTERNAL_SERVER_ERROR;
}

void sz_credential_register_hooks(void)
{
    ap_hook_pre_config(forget_exchanges, NULL, NULL, APR_HOOK_MIDDLE);
    ap_hook_post_config(start_cache, NULL, NULL, APR_HOOK_MIDDLE);
}

static void register_request_hooks(void)
{
    ap_hook_handler(before_handler, NULL, NULL, APR_HOOK_REALLY_FIRST - 1);
    ap_hook_post_read_request(after_handler, NULL, NULL,
                              APR_HOOK_REALLY_FIRST - 1);
    ap_hook_log_transaction(before_log, NULL, NULL, APR_HOOK_REALLY_FIRST);
}

static const char *add_rule(sz_endpoint *endpoint, const cmd_parms *cmd,
                            sz_credential_rule rule)
{
    sz_gateway *gateway = sz_gateway_open(endpoint, cmd->pool);
    int count = 0;

    for (int i = 0; i < sz_list_count(gateway->credentials); i++) {
        const sz_credential_rule *other = rule_at(gateway, i);

        if (strcmp(other->api, rule.api) != 0) {
            continue;
        }
        if (sz_header_names_match(sz_str_of(other->header),
                                  sz_str_of(rule.header))) {
            return apr_psprintf(cmd->pool, "%s already gives %s its %s",
                                other->origin, rule.api, rule.header);
        }
        if (++count == MOST_HEADERS) {
            return apr_psprintf(cmd->pool, "an API has at most %d headers",
                                MOST_HEADERS);
        }
    }
    sz_hooks_add(register_request_hooks, cmd->pool);
    rule.origin = sz_setting_origin(cmd);
    sz_list_add(&gateway->credentials,
                apr_pmemdup(cmd->pool, &rule, sizeof(rule)), cmd->pool);
    return NULL;
}

static const char *add_credential(sz_endpoint *endpoint, cmd_parms *cmd,
                                  char *const words[])
{
    const char *header = words[1];
    const char *error = NULL;

    if (!sz_ascii_is_token(sz_str_of(header)) || !sz_header_is_forwarded(header)
        || !ap_cstr_casecmp(header, "Host")) {
        return apr_psprintf(cmd->pool, "'%s' cannot carry a credential",
                            header);
    }

    const ap_expr_info_t *value = ap_expr_parse_cmd(
        cmd, words[2], AP_EXPR_FLAG_STRING_RESULT | AP_EXPR_FLAG_DONT_VARY,
        &error, NULL);
    if (error) {
        return apr_pstrcat(cmd->pool, "cannot parse the expression: ", error,
                           NULL);
    }
    return add_rule(endpoint, cmd,
                    (sz_credential_rule){
                        .api = words[0], .header = header, .value = value});
}

static const char *add_exchange(sz_endpoint *endpoint, cmd_parms *cmd,
                                char *const words[])
{
    const char *path = words[1];

    if (*path != '/' || *ap_scan_vchar_obstext(path)
        || ap_strchr_c(path, '#')) {
        return apr_psprintf(cmd->pool,
                            "'%s' is not a local path; use ProxyPass to lead "
                            "one to the issuer's token endpoint",
                            path);
    }
    has_exchange = true;
    return add_rule(
        endpoint, cmd,
        (sz_credential_rule){.api = words[0],
                             .header = "Authorization",
                             .exchange = {endpoint, path, words[2]}});
}

const command_rec sz_credential_directives[] = {
    SZ_ENDPOINT_DIRECTIVE("SezzleeCredential", 3, 3, add_credential,
                          "an API's name, a header and an expression"),
    SZ_ENDPOINT_DIRECTIVE("SezzleeTokenExchange", 3, 3, add_exchange,
                          "an API's name, a local path and an audience"),
    {.name = NULL},
};
