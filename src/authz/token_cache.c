#include "authz/token_cache.h"

#include "apr_cstr.h"

#include "authz/section.h"
#include "server/config.h"
#include "server/log.h"

#define CACHE_OPTION "verify.cache="

typedef struct {
    const char *name;  /* NULL for none */
    const char *store; /* equal for caches that hold the same entries */
} cache;

typedef struct {
    const char *origin;
    const void *scope; /* a section tries its verifiers in turn */
    int is_reachable;  /* by a search or a call */
    const char *store;
    apr_uint64_t test; /* equal for verifiers that accept the same tokens */
} verifier;

typedef struct {
    apr_pool_t *pool;
    apr_array_header_t *caches;
    apr_array_header_t *verifiers;
    int is_out_of_reach; /* the lines in hand */
} survey;

static survey configured;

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

static void add_lines(survey *found, const ap_directive_t *first,
                      const void *scope)
{
    for (const ap_directive_t *at = first; at; at = at->next) {
        if (sz_directive_is(at, "OAuth2Cache")) {
            add_cache(found, at->args);
        }
        else if (sz_directive_is(at, "OAuth2TokenVerify")) {
            add_verifier(found, at, scope);
        }
        int is_host = sz_directive_is(at, "<VirtualHost");

        found->is_out_of_reach |=
            is_host
            && !sz_config_locations(((sz_section *)at->data)->cmd.server)
                    ->nelts;
        add_lines(found, at->first_child,
                  sz_directive_is_group(at) ? scope : at);
        found->is_out_of_reach &= !is_host;
    }
}

/* Whether the section of `items[at]` would itself accept what `test` does. A
 * section's verifiers need not be neighbours. */
static int scope_accepts(const verifier *items, int count, int at,
                         apr_uint64_t test)
{
    for (int i = 0; i < count && items[at].test != test; i++) {
        if (items[i].scope == items[at].scope && items[i].test == test) {
            return 1;
        }
    }
    return items[at].test == test;
}

static const char *find_conflict(const survey *found)
{
    const verifier *items = (const verifier *)found->verifiers->elts;
    int count = found->verifiers->nelts;

    for (int reader = 0; reader < count; reader++) {
        for (int writer = 0; writer < count; writer++) {
            if (!(items[reader].is_reachable || items[writer].is_reachable)
                || strcmp(items[reader].store, items[writer].store) != 0
                || scope_accepts(items, count, reader, items[writer].test)) {
                continue;
            }
            return apr_psprintf(
                found->pool,
                "%s: OAuth2TokenVerify shares its token cache with the "
                "different verifier at %s, so a token that passed there would "
                "pass here. Give each verifier its own cache: \"OAuth2Cache "
                "shm "
                "name=NAME\", and the option " CACHE_OPTION "NAME",
                items[reader].origin, items[writer].origin);
        }
    }
    return NULL;
}

const char *sz_token_cache_check(apr_pool_t *pconf)
{
    configured = (survey){pconf, apr_array_make(pconf, 1, sizeof(cache)),
                          apr_array_make(pconf, 1, sizeof(verifier)), 0};
    add_lines(&configured, ap_conftree, NULL);
    return find_conflict(&configured);
}

int sz_token_cache_admits(const ap_directive_t *first, const server_rec *server,
                          apr_pool_t *pool)
{
    survey found = {pool, apr_array_copy(pool, configured.caches),
                    apr_array_copy(pool, configured.verifiers), 0};

    add_lines(&found, first, first);

    const char *conflict = found.verifiers->nelts > configured.verifiers->nelts
                               ? find_conflict(&found)
                               : NULL;

    if (conflict) {
        ap_log_error(APLOG_MARK, APLOG_ERR, 0, server, SZ_LOGNO(0203) "%s",
                     conflict);
    }
    return !conflict;
}
