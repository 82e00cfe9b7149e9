#include "visibility/view_cache.h"

#include "http_ssl.h"

#define WAYS 4
#define MAX_SETS 256
#define MAX_BYTES ((apr_size_t)1024 * 1024)

typedef struct {
    sz_digest key;
    apr_time_t decided_at;
    sz_decisions *decisions; /* NULL until the entry is first used */
} entry;

struct sz_view_cache {
    apr_pool_t *pool;
    apr_size_t decisions_size;
    apr_size_t set_count;
    entry *entries;
};

sz_view_cache *sz_view_cache_make(const sz_gates *gates, apr_pool_t *pool)
{
    sz_view_cache *cache = apr_palloc(pool, sizeof(*cache));
    apr_size_t size = sz_decisions_size(gates);
    apr_size_t sets = 1 + MAX_BYTES / (WAYS * size);

    sets = sets < MAX_SETS ? sets : MAX_SETS;
    *cache = (sz_view_cache){pool, size, sets,
                             apr_pcalloc(pool, sets * WAYS * sizeof(entry))};
    return cache;
}

static void add_header_values(sz_buf *facts, const apr_table_t *names,
                              const apr_table_t *headers)
{
    const apr_array_header_t *all = apr_table_elts(headers);

    for (int i = 0; i < all->nelts; i++) {
        const apr_table_entry_t *header =
            &APR_ARRAY_IDX(all, i, apr_table_entry_t);

        if (!names || apr_table_get(names, header->key)) {
            sz_digest_add_field(facts, header->key);
            sz_digest_add_field(facts, header->val);
        }
    }
}

static void add_tls_variable(sz_buf *facts, request_rec *r, const char *name)
{
    sz_digest_add_field(
        facts, ap_ssl_var_lookup(r->pool, r->server, r->connection, r, name));
}

static void add_tls_facts(sz_buf *facts, const sz_gates *gates, request_rec *r)
{
    const apr_array_header_t *names = apr_table_elts(gates->tls_variables);

    for (int i = 0; i < names->nelts; i++) {
        add_tls_variable(facts, r,
                         APR_ARRAY_IDX(names, i, apr_table_entry_t).key);
    }
    if (gates->needs
        & (SZ_ACCESS_READS_CERTIFICATE | SZ_ACCESS_READS_WHOLE_CALLER)) {
        add_tls_variable(facts, r, "SSL_CLIENT_VERIFY");
        add_tls_variable(facts, r, "SSL_CLIENT_CERT");
    }
}

sz_digest sz_view_cache_key(const sz_viewer *viewer)
{
    request_rec *r = viewer->r;
    const sz_gates *gates = viewer->gates;
    const conn_rec *c = r->connection;
    sz_buf *facts = sz_buf_make(viewer->pool, 1024);
    int is_tls = ap_ssl_conn_is_ssl(r->connection);
    const int flags[] = {
        is_tls, c->local_addr->port, r->args != NULL, viewer->may_reuse_login,
        gates->has_handler_guard && sz_viewer_may_have_credentials(viewer)};

    sz_buf_add(facts, (sz_str){(const char *)flags, sizeof(flags)});
    sz_digest_add_field(facts, r->useragent_ip);
    sz_digest_add_field(facts, c->client_ip);
    sz_digest_add_field(facts, c->local_ip);
    sz_digest_add_field(facts, r->user);
    if (is_tls) {
        add_tls_facts(facts, gates, r);
    }
    add_header_values(
        facts,
        gates->needs & SZ_ACCESS_READS_WHOLE_CALLER ? NULL : gates->headers,
        viewer->headers);
    return sz_digest_secret(sz_buf_str(facts));
}

static entry *set_of(const sz_view_cache *cache, const sz_digest *key)
{
    return &cache->entries[key->bytes[0] % cache->set_count * WAYS];
}

static bool has_key(const entry *candidate, const sz_digest *key)
{
    return candidate->decisions
           && memcmp(&candidate->key, key, sizeof(*key)) == 0;
}

sz_decisions *sz_view_cache_get(const sz_view_cache *cache,
                                const sz_digest *key, apr_time_t since,
                                apr_time_t now, apr_pool_t *pool)
{
    const entry *set = set_of(cache, key);

    for (int i = 0; i < WAYS; i++) {
        /* The clock may have been set back. */
        if (has_key(&set[i], key) && set[i].decided_at >= since
            && set[i].decided_at <= now) {
            return apr_pmemdup(pool, set[i].decisions, cache->decisions_size);
        }
    }
    return NULL;
}

void sz_view_cache_put(sz_view_cache *cache, const sz_digest *key,
                       const sz_decisions *decisions, apr_time_t decided_at)
{
    entry *set = set_of(cache, key);
    entry *chosen = set;

    for (int i = 1; i < WAYS && !has_key(chosen, key); i++) {
        if (has_key(&set[i], key) || set[i].decided_at < chosen->decided_at) {
            chosen = &set[i];
        }
    }
    if (!chosen->decisions) {
        chosen->decisions = apr_palloc(cache->pool, cache->decisions_size);
    }
    chosen->key = *key;
    chosen->decided_at = decided_at;
    memcpy(chosen->decisions, decisions, cache->decisions_size);
}
