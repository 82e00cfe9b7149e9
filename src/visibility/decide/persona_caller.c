#include "visibility/decide/persona_caller.h"

#include "ap_provider.h"
#include "http_protocol.h"
#include "http_request.h"
#include "http_ssl.h"

#include "httpd/hook.h"
#include "visibility/decide/route_config.h"
#include "visibility/decide/stand_in.h"

/* Reserved, so no rule names it. */
#define NO_ADDRESS "240.0.0.1"
#define TLS_NOTE "sezzlee-persona-tls"

/* Only a stand-in's connection has the silent log. */
static bool pretends_tls(const conn_rec *c)
{
    return c->master && c->log == sz_silent_log()
           && apr_table_get(c->master->notes, TLS_NOTE);
}

static int is_tls(conn_rec *c)
{
    return pretends_tls(c) ? OK : DECLINED;
}

static const char *scheme_of(const request_rec *r)
{
    return pretends_tls(r->connection) ? "https" : NULL;
}

void sz_persona_register_hooks(void)
{
    ap_hook_ssl_conn_is_ssl(is_tls, NULL, NULL, APR_HOOK_LAST);
    ap_hook_http_scheme(scheme_of, NULL, NULL, APR_HOOK_LAST);
}

static apr_sockaddr_t *address_of(const char *text, apr_port_t port,
                                  apr_pool_t *pool)
{
    apr_sockaddr_t *address = NULL;
    int family = ap_strchr_c(text, ':') ? APR_INET6 : APR_INET;

    /* The text is numeric, and was checked as it was read. */
    apr_sockaddr_info_get(&address, text, family, port, 0, pool);
    return address;
}

static conn_rec *make_connection(const sz_persona *persona,
                                 const sz_vhost *vhost, apr_pool_t *pool)
{
    server_rec *server = vhost->server;
    const sz_section *root = vhost->layers[vhost->layer_count - 1].root;
    apr_port_t port =
        server->addrs->host_port ? server->addrs->host_port : server->port;
    conn_rec *c = apr_pcalloc(pool, sizeof(*c));

    c->pool = pool;
    c->base_server = server;
    c->conn_config = ap_create_conn_config(pool);
    c->notes = apr_table_make(pool, 1);
    c->bucket_alloc = apr_bucket_alloc_create(pool);
    c->log = sz_silent_log();
    c->local_ip = "127.0.0.1";
    c->local_addr =
        address_of(c->local_ip, port ? port : DEFAULT_HTTP_PORT, pool);
    c->client_ip =
        apr_pstrdup(pool, persona->address ? persona->address : NO_ADDRESS);
    c->client_addr = address_of(c->client_ip, 0, pool);
    if (root->access.flags & SZ_ACCESS_SERVES_TLS) {
        apr_table_setn(c->notes, TLS_NOTE, "1");
    }
    return c;
}

sz_viewer *sz_persona_viewer(const sz_persona *persona,
                             const sz_premerged *premerged, apr_pool_t *pool)
{
    const sz_vhost *vhost = premerged->gates->vhost;
    request_rec *r = ap_create_request(make_connection(persona, vhost, pool));

    r->hostname = vhost->server->server_hostname;
    r->request_time = apr_time_now();
    apr_table_set(r->headers_in, "Host",
                  r->hostname ? r->hostname : "localhost");

    sz_viewer *viewer = sz_viewer_make(r, persona->endpoint, premerged, pool);

    viewer->persona = persona;
    return viewer;
}

/* An agent has one Authorization header, which the endpoint must accept. */
const char *sz_persona_scheme(sz_viewer *viewer)
{
    const sz_persona *persona = viewer->persona;
    const sz_merged_config *own = sz_route_config_of_endpoint(viewer);

    if (!persona->user) {
        return NULL;
    }
    if (own && own->auth) {
        return own->auth->scheme;
    }
    return persona->claims ? "Bearer " : "Basic ";
}

/* A search for the user's entry. A bind would count as a wrong password. */
static authn_status find_in_directory(request_rec *r)
{
    const authz_provider *provider = ap_lookup_provider(
        AUTHZ_PROVIDER_GROUP, "ldap-filter", AUTHZ_PROVIDER_VERSION);
    const sz_expr *filter =
        sz_expr_parse("objectClass=*", true, r->pool, r->pool);

    return provider
                   && provider->check_authorization(r, filter->text,
                                                    filter->expr)
                          == AUTHZ_GRANTED
               ? AUTH_USER_FOUND
               : AUTH_USER_NOT_FOUND;
}

static authn_status find_user(const char *provider_name, request_rec *r)
{
    if (strcmp(provider_name, "ldap") == 0) {
        return find_in_directory(r);
    }
    if (strcmp(provider_name, "socache") == 0) {
        return AUTH_USER_NOT_FOUND;
    }
    /* Only a file can be asked without a trace. Any other is taken on trust. */
    if (strcmp(provider_name, "file") != 0
        && strcmp(provider_name, "dbm") != 0) {
        return AUTH_USER_FOUND;
    }

    const authn_provider *provider = ap_lookup_provider(
        AUTHN_PROVIDER_GROUP, provider_name, AUTHN_PROVIDER_VERSION);

    return provider ? provider->check_password(r, r->user, "")
                    : AUTH_GENERAL_ERROR;
}

/* As authenticate_basic_user(), with any password right. */
static sz_authn_state find_basic_user(sz_viewer *viewer,
                                      const sz_access_check *check,
                                      const sz_merged_config *merged)
{
    const char *names =
        merged->providers ? merged->providers : AUTHN_DEFAULT_PROVIDER;
    authn_status status = AUTH_USER_NOT_FOUND;
    request_rec *r = sz_stand_in_make(viewer, check);

    r->per_dir_config = sz_route_config_vector(viewer, merged, false);
    r->user = apr_pstrdup(r->pool, viewer->persona->user);
    while (*names && status == AUTH_USER_NOT_FOUND) {
        status = find_user(ap_getword_conf(r->pool, &names), r);
    }
    apr_pool_destroy(r->pool);
    if (status == AUTH_GENERAL_ERROR) {
        return SZ_AUTHN_BROKEN;
    }
    return status == AUTH_USER_NOT_FOUND ? SZ_AUTHN_REFUSED : SZ_AUTHN_KNOWN;
}

sz_authn_state sz_persona_log_in(sz_viewer *viewer,
                                 const sz_access_check *check,
                                 const sz_merged_config *merged)
{
    const sz_merged_config *own = sz_route_config_of_endpoint(viewer);
    const char *scheme = sz_persona_scheme(viewer);

    if (!merged->auth->is_repeatable) {
        if (!merged->auth->name || !own
            || sz_merged_config_login_digest(own)
                   != sz_merged_config_login_digest(merged)) {
            return SZ_AUTHN_UNKNOWN;
        }
        return viewer->persona->user ? SZ_AUTHN_KNOWN : SZ_AUTHN_REFUSED;
    }
    if (!merged->auth->has_claims && !(merged->flags & SZ_ACCESS_HAS_REALM)) {
        return SZ_AUTHN_BROKEN;
    }
    if (!scheme || strcmp(scheme, merged->auth->scheme) != 0) {
        return SZ_AUTHN_REFUSED;
    }
    if (!merged->auth->has_claims) {
        return find_basic_user(viewer, check, merged);
    }
    /* Its token is one for the endpoint. Another verifier may want another. */
    if (own && own->auth
        && (own->auth != merged->auth
            || own->settings[SZ_SETTING_VERIFIERS]
                   != merged->settings[SZ_SETTING_VERIFIERS])) {
        return SZ_AUTHN_UNKNOWN;
    }
    return SZ_AUTHN_KNOWN;
}

/* How a version of a token module reads a word of a Require line. */
typedef struct {
    bool has_patterns;
    /* Compares strings bytewise, knows reals and null, and takes a dot only
     * before a member. */
    bool is_exact;
} claim_dialect;

/* One word of a Require line, from the operator after a claim's name. */
typedef struct {
    const char *text;
    const ap_regex_t *pattern; /* when the operator is ~ */
    bool is_exact;
} wanted_value;

static bool is_scalar_wanted(const json_t *value, const wanted_value *wanted)
{
    const char *text = json_string_value(value);

    if (wanted->pattern) {
        return text && ap_regexec(wanted->pattern, text, 0, NULL, 0) == 0;
    }
    if (json_is_integer(value)) {
        return json_integer_value(value) == apr_atoi64(wanted->text);
    }
    if (json_is_boolean(value)) {
        text = json_is_true(value) ? "true" : "false";
    }
    if (!wanted->is_exact) {
        return text && apr_strnatcmp(text, wanted->text) == 0;
    }
    if (json_is_real(value)) {
        return json_real_value(value) == strtod(wanted->text, NULL);
    }
    if (json_is_null(value)) {
        text = "null";
    }
    return text && strcmp(text, wanted->text) == 0;
}

static bool is_wanted(const json_t *value, const wanted_value *wanted)
{
    for (size_t i = 0; i < json_array_size(value); i++) {
        if (is_scalar_wanted(json_array_get(value, i), wanted)) {
            return true;
        }
    }
    return is_scalar_wanted(value, wanted);
}

/* As oidc_authz_match_claim() and oauth2_apache_authz_match_claim(). */
static bool has_claim(const json_t *claims, const char *word,
                      const claim_dialect *dialect, apr_pool_t *pool)
{
    const char *name;
    const json_t *value;

    json_object_foreach((json_t *)claims, name, value)
    {
        apr_size_t len = strlen(name);

        if (strncmp(word, name, len) != 0 || !word[len]) {
            continue;
        }

        wanted_value wanted = {word + len + 1, NULL, dialect->is_exact};

        if (word[len] == '.') {
            if (json_is_object(value)) {
                return has_claim(value, wanted.text, dialect, pool);
            }
            return !dialect->is_exact && json_is_array(value)
                   && is_wanted(value, &wanted);
        }
        if (word[len] == '~' && dialect->has_patterns) {
            wanted.pattern = ap_pregcomp(pool, wanted.text, AP_REG_NO_DEFAULT);
        }
        if ((word[len] == ':' || wanted.pattern) && is_wanted(value, &wanted)) {
            return true;
        }
    }
    return false;
}

static bool has_any_claim(const json_t *claims, const char *words,
                          const claim_dialect *dialect, apr_pool_t *pool)
{
    while (*words) {
        if (has_claim(claims, ap_getword_conf(pool, &words), dialect, pool)) {
            return true;
        }
    }
    return false;
}

authz_status sz_persona_has_claim(const sz_persona *persona, const char *words,
                                  bool is_openidc, apr_pool_t *pool)
{
    /* mod_auth_openidc 2.4.12 and 2.4.17, or liboauth2 1.4.5 and 2.1.0. */
    const claim_dialect older = {.has_patterns = is_openidc};
    const claim_dialect newer = {.has_patterns = true, .is_exact = is_openidc};
    bool holds = has_any_claim(persona->claims, words, &older, pool);

    if (holds != has_any_claim(persona->claims, words, &newer, pool)) {
        return AUTHZ_GENERAL_ERROR;
    }
    return holds ? AUTHZ_GRANTED : AUTHZ_DENIED;
}
