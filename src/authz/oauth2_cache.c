#include "authz/oauth2_cache.h"

#include "apr_cstr.h"
#include "http_core.h"
#include "http_main.h"
#include "http_request.h"

#include "httpd/directive.h"
#include "httpd/config.h"
#include "dispatch/dispatch.h"
#include "httpd/auth_type.h"
#include "httpd/htaccess_lines.h"
#include "httpd/log.h"

#define CACHE_OPTION "verify.cache="
/* A Define, for a liboauth2 that keeps the entries of verifiers apart. */
#define WAY_OUT "SEZZLEE_SHARED_TOKEN_CACHE"

typedef struct {
    const char *name;  /* NULL for none */
    const char *store; /* equal for caches that hold the same entries */
} cache;

typedef struct {
    const char *origin;
    const void *scope; /* a section tries its verifiers in turn */
    bool is_reachable; /* by a search or a call */
    const char *store;
    apr_uint64_t test; /* equal for verifiers that accept the same tokens */
} verifier;

typedef struct {
    apr_pool_t *pool;
    apr_array_header_t *caches;
    apr_array_header_t *verifiers;
    bool is_out_of_reach; /* the lines in hand */
} survey;

static survey configured;
static bool is_checked;

/* Takes the option that starts with `prefix` out of a query string. */
static const char *take_option(const char **options, const char *prefix,
                               apr_pool_t *pool)
{
    const apr_array_header_t *all = apr_cstr_split(*options, "&", 1, pool);
    const char *value = NULL;

    *options = "";
    for (int i = 0; i < all->nelts; i++) {
        const char *option = APR_ARRAY_IDX(all, i, const char *);

        if (sz_starts_with(option, prefix)) {
            value = option + strlen(prefix);
        }
        else {
            *options = apr_pstrcat(pool, *options, option, "&", NULL);
        }
    }
    return value;
}

static void add_cache(survey *found, const char *args)
{
    const char *type = ap_getword_conf(found->pool, &args);
    const char *options = ap_getword_conf(found->pool, &args);
    const char *name = take_option(&options, "name=", found->pool);

    /* Only shared memory is a store of its own. */
    APR_ARRAY_PUSH(found->caches, cache) =
        (cache){name, strcmp(type, "shm") == 0
                          ? apr_itoa(found->pool, found->caches->nelts)
                          : apr_pstrcat(found->pool, type, " ", options, NULL)};
}

/* As liboauth2 chooses: without a name, the last cache so far. */
static const char *store_of(survey *found, const char *name)
{
    const char *store = NULL;

    if (!found->caches->nelts) {
        add_cache(found, "shm");
    }
    for (int i = 0; i < found->caches->nelts; i++) {
        const cache *candidate = &APR_ARRAY_IDX(found->caches, i, cache);

        if (name && candidate->name && strcmp(name, candidate->name) == 0) {
            return candidate->store;
        }
        if (!name || (!candidate->name && strcmp(name, "default") == 0)) {
            store = candidate->store;
        }
    }
    return store;
}

static void add_verifier(survey *found, const ap_directive_t *directive,
                         const void *scope)
{
    apr_pool_t *pool = found->pool;
    const char *args = directive->args;
    apr_uint64_t test = sz_digest_text(0, ap_getword_conf(pool, &args));

    test = sz_digest_text(test, ap_getword_conf(pool, &args));

    const char *options = ap_getword_conf(pool, &args);
    const char *store =
        store_of(found, take_option(&options, CACHE_OPTION, pool));

    take_option(&options, "expiry=", pool);
    if (store) {
        APR_ARRAY_PUSH(found->verifiers, verifier) = (verifier){
            sz_config_origin(directive, pool), scope, !found->is_out_of_reach,
            store, sz_digest_text(test, options)};
    }
}

/* Whether the virtual host that `section` opens has an endpoint or a status
 * page. httpd makes no host of a section in a .htaccess file. */
static bool has_locations(const ap_directive_t *section)
{
    for (const server_rec *server = ap_server_conf; server;
         server = server->next) {
        if (server->is_virtual
            && server->defn_line_number == (unsigned)section->line_num
            && strcmp(server->defn_name, section->filename) == 0
            && sz_config_locations(server)->nelts) {
            return true;
        }
    }
    return false;
}

static void add_lines(survey *found, const ap_directive_t *first,
                      const void *scope)
{
    for (const ap_directive_t *at = first; at; at = at->next) {
        if (sz_directive_is(at, "OAuth2Cache")) {
            add_cache(found, at->args);
        }
        else if (sz_directive_is(at, "OAuth2TokenVerify") && is_checked) {
            add_verifier(found, at, scope);
        }
        else if (sz_directive_is(at, "<VirtualHost")) {
            found->is_out_of_reach = !has_locations(at);
            add_lines(found, at->first_child, at);
            found->is_out_of_reach = false;
        }
        else {
            add_lines(found, at->first_child,
                      sz_directive_is_group(at) ? scope : at);
        }
    }
}

/* Whether the section of `items[at]` would itself accept what `test` does. A
 * section's verifiers need not be neighbours. */
static bool scope_accepts(const verifier *items, int count, int at,
                          apr_uint64_t test)
{
    for (int i = 0; i < count; i++) {
        if (items[i].scope == items[at].scope && items[i].test == test) {
            return true;
        }
    }
    return false;
}

static const char *find_conflict(const survey *found)
{
    const verifier *items = (const verifier *)found->verifiers->elts;
    int count = found->verifiers->nelts;

    for (int reader = 0; reader < count; reader++) {
        for (int writer = 0; writer < count; writer++) {
            if (items[reader].test == items[writer].test
                || !(items[reader].is_reachable || items[writer].is_reachable)
                || strcmp(items[reader].store, items[writer].store) != 0
                || scope_accepts(items, count, reader, items[writer].test)) {
                continue;
            }
            return apr_psprintf(
                found->pool,
                "%s: OAuth2TokenVerify shares its token cache with the "
                "different verifier at %s, so a token that passed there would "
                "pass here. Give each verifier its own cache: \"OAuth2Cache "
                "shm name=NAME\", and the option " CACHE_OPTION "NAME",
                items[reader].origin, items[writer].origin);
        }
    }
    return NULL;
}

const char *sz_oauth2_cache_check(apr_pool_t *pconf)
{
    configured = (survey){pconf, apr_array_make(pconf, 1, sizeof(cache)),
                          apr_array_make(pconf, 1, sizeof(verifier)), false};
    is_checked = !ap_exists_config_define(WAY_OUT);
    add_lines(&configured, ap_conftree, NULL);
    return find_conflict(&configured);
}

static bool is_configured(const verifier *wanted)
{
    for (int i = 0; i < configured.verifiers->nelts; i++) {
        const verifier *known =
            &APR_ARRAY_IDX(configured.verifiers, i, verifier);

        if (known->test == wanted->test
            && strcmp(known->store, wanted->store) == 0) {
            return true;
        }
    }
    return false;
}

/* Nobody knows all .htaccess files, so one may only repeat a verifier that was
 * checked at start-up: any other could share its cache with another file's. */
static const char *find_stranger(const survey *found)
{
    for (int i = configured.verifiers->nelts; i < found->verifiers->nelts;
         i++) {
        const verifier *added = &APR_ARRAY_IDX(found->verifiers, i, verifier);

        if (!is_configured(added)) {
            return apr_psprintf(
                found->pool,
                "%s: this OAuth2TokenVerify could share its token cache with "
                "a different verifier, whose tokens would then pass here. "
                "Move it to the server configuration, where that is checked",
                added->origin);
        }
    }
    return NULL;
}

bool sz_oauth2_cache_admits(const ap_directive_t *first,
                            const server_rec *server, apr_pool_t *pool)
{
    survey found = {pool, apr_array_copy(pool, configured.caches),
                    apr_array_copy(pool, configured.verifiers), false};

    add_lines(&found, first, first);
    if (found.verifiers->nelts == configured.verifiers->nelts) {
        return true;
    }

    const char *fault = find_stranger(&found);

    fault = fault ? fault : find_conflict(&found);
    if (fault) {
        ap_log_error(APLOG_MARK, APLOG_ERR, 0, server, SZ_LOGNO(0203) "%s",
                     fault);
    }
    return !fault;
}

static bool admits_directory(request_rec *r, const char *directory)
{
    ap_directive_t *tree;

    if (sz_htaccess_read_again(&tree, r, directory)) {
        return sz_oauth2_cache_admits(tree, r->server, r->pool);
    }
    ap_log_rerror(APLOG_MARK, APLOG_ERR, 0, r,
                  SZ_LOGNO(0205) "cannot read the .htaccess file in %s again, "
                                 "to check its token verifiers",
                  directory);
    return false;
}

/* What start-up does for the server configuration, for a call's .htaccess
 * files: it ends the call before mod_oauth2 sees the token. Not inlined, so
 * that other requests skip its prologue. */
__attribute__((noinline)) static int check_call(request_rec *r)
{
    const sz_auth_traits *auth = sz_auth_traits_of(ap_auth_type(r));

    if (!auth || !auth->uses_oauth2_cache) {
        return DECLINED;
    }
    for (const struct htaccess_result *at = r->htaccess; at; at = at->next) {
        if (at->htaccess && !admits_directory(r, at->dir)) {
            return HTTP_INTERNAL_SERVER_ERROR;
        }
    }
    return DECLINED;
}

static int check_request(request_rec *r)
{
    return r->htaccess && sz_delivery_of(r->connection) ? check_call(r)
                                                        : DECLINED;
}

void sz_oauth2_cache_register_hooks(void)
{
    ap_hook_check_authn(check_request, NULL, NULL, APR_HOOK_REALLY_FIRST,
                        AP_AUTH_INTERNAL_PER_CONF);
}
