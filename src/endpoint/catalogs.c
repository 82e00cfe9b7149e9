#include "endpoint/catalogs.h"

#include "curation/argument_rules.h"
#include "dispatch/caller.h"
#include "httpd/directive.h"
#include "httpd/fault.h"
#include "result/redaction.h"
#include "result/result.h"
#include "store/store.h"

typedef struct {
    apr_pool_t *pool;
    apr_pool_t *scratch_pool;
    sz_shelf *shelf;    /* NULL for a lone endpoint */
    apr_hash_t *builds; /* of build, by key_of() */
} workshop;

typedef struct {
    const sz_service *service;
    const char *error;
} build;

static bool shapes_service(const ap_directive_t *line)
{
    static const char *const names[] = {"SezzleeOpenAPI",  "SezzleeTool",
                                        "SezzleeInclude",  "SezzleeExclude",
                                        "SezzleeArgument", "SezzleeListMode",
                                        "SezzleeScript"};

    for (apr_size_t i = 0; i < SZ_COUNT_OF(names); i++) {
        if (sz_directive_is(line, names[i])) {
            return true;
        }
    }
    return false;
}

/* A catalog knows a fill only by its place among the rules. */
static void add_line(sz_buf *key, const ap_directive_t *line)
{
    bool is_rule = sz_directive_is(line, "SezzleeArgument");
    const char *rest = line->args;

    sz_digest_add_field(key, line->directive);
    for (int index = 0; *rest; index++) {
        const char *word = ap_getword_conf(key->pool, &rest);
        bool is_fill = is_rule && index == 2 && sz_starts_with(word, "fill=");

        sz_digest_add_field(key, is_fill ? "fill=" : word);
    }
    sz_digest_add_field(key, NULL);
}

static sz_str key_of(const sz_endpoint *endpoint, apr_pool_t *pool)
{
    sz_buf *key = sz_buf_make(pool, 0);

    for (int i = 0; i < sz_list_count(endpoint->lines); i++) {
        const ap_directive_t *line =
            APR_ARRAY_IDX(endpoint->lines, i, ap_directive_t *);

        if (shapes_service(line)) {
            add_line(key, line);
        }
    }
    return sz_buf_str(key);
}

static sz_catalog_plan with_shared_fills(sz_catalog_plan plan, apr_pool_t *pool)
{
    plan.rules = apr_array_copy(pool, plan.rules);
    for (int i = 0; i < plan.rules->nelts; i++) {
        sz_argument_rule *rule =
            &APR_ARRAY_IDX(plan.rules, i, sz_argument_rule);

        if (rule->fill) {
            rule->fill =
                apr_pmemdup(pool, &(sz_fill){i, rule->fill}, sizeof(sz_fill));
        }
    }
    return plan;
}

static const char *prepare_service(workshop *shop, sz_service *service,
                                   const sz_catalog *catalog)
{
    apr_pool_t *scratch_pool;

    apr_pool_create(&scratch_pool, shop->scratch_pool);
    const char *error =
        sz_service_prepare(service, catalog, shop->pool, scratch_pool);
    apr_pool_destroy(scratch_pool);
    return error;
}

/* After an error too, the endpoint has a service, whose catalog may be empty.
 */
static const char *build_service(workshop *shop, sz_endpoint *endpoint)
{
    static const sz_catalog empty;
    sz_catalog_plan plan = with_shared_fills(endpoint->plan, shop->pool);
    const sz_catalog *catalog;
    const char *error =
        shop->shelf
            ? sz_shelf_build(shop->shelf, &catalog, &plan)
            : sz_catalog_build(&catalog, &plan, shop->pool, shop->scratch_pool);

    if (error) {
        prepare_service(shop, &endpoint->service, &empty);
        return error;
    }
    return prepare_service(shop, &endpoint->service, catalog);
}

static const char *share_or_build(workshop *shop, sz_endpoint *endpoint)
{
    sz_str key = key_of(endpoint, shop->scratch_pool);
    build *done = apr_hash_get(shop->builds, key.ptr, (apr_ssize_t)key.len);

    if (done) {
        sz_service_share(&endpoint->service, done->service);
        return done->error;
    }
    done = apr_palloc(shop->scratch_pool, sizeof(*done));
    *done = (build){&endpoint->service, build_service(shop, endpoint)};
    apr_hash_set(shop->builds, key.ptr, (apr_ssize_t)key.len, done);
    return done->error;
}

static const char *prepare(workshop *shop, sz_endpoint *endpoint)
{
    sz_service *service = &endpoint->service;

    service->listing_ttl_ms =
        (apr_uint32_t)apr_time_as_msec(endpoint->visibility_ttl);
    if (!service->budget) {
        service->last_resort = SZ_BUDGET_WITHOUT_STORE;
        service->budget = sz_store_is_available() ? SZ_BUDGET_WITH_STORE
                                                  : SZ_BUDGET_WITHOUT_STORE;
    }

    const char *error = share_or_build(shop, endpoint);

    return error ? error
                 : sz_redactions_check(endpoint->redactions, service->catalog,
                                       shop->pool);
}

bool sz_catalogs_prepare(apr_pool_t *pconf)
{
    const apr_array_header_t *endpoints = sz_config_endpoints();
    workshop shop = {.pool = pconf};
    bool may_start = true;

    /* With an allocator of its own, its memory goes back to the system. */
    apr_pool_create_unmanaged_ex(&shop.scratch_pool, apr_pool_abort_get(pconf),
                                 NULL);
    apr_pool_tag(shop.scratch_pool, "sezzlee_scratch");
    shop.builds = apr_hash_make(shop.scratch_pool);
    if (endpoints->nelts > 1) {
        shop.shelf = sz_shelf_make(pconf, shop.scratch_pool);
    }
    for (int i = 0; may_start && i < endpoints->nelts; i++) {
        sz_endpoint *endpoint = APR_ARRAY_IDX(endpoints, i, sz_endpoint *);
        const char *error = prepare(&shop, endpoint);

        may_start = !error || !sz_startup_fail(endpoint, error);
    }
    apr_pool_destroy(shop.scratch_pool);
    return may_start;
}
